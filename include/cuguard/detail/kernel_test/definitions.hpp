// The parts of <cuguard/testing.hpp> that a binary can compile once.
#pragma once

#include "../rules/canary_testing.hpp"
#include "compare_runner.hpp"
#include "stress_runner.hpp"

CUGUARD_DETAIL_BEGIN

CUGUARD_DETAIL_API report find_gpu_for_test() {
  report out;
  if (!is_device_free("this test", out)) return out;
  if (const int status = probe_driver_start()) {
    out = diagnose_own_call(status, "cudaGetDeviceCount()");
    if (has_no_gpu(status, probe_host(status)))
      judge_missing_gpu(environment_switch("CUGUARD_REQUIRE_GPU"), out);
    return out;
  }
  // Before the first test there is no context to ask about, and asking would create one.
  const int status = this_threads_tests().has_used_gpu ? probe_device_work() : 0;
  if (is_fault(status)) {
    report_dead_context("this test", status, "cudaDeviceSynchronize", out);
  } else {
    record_live_context();
  }
  return out;
}

CUGUARD_DETAIL_API double load_number(number_type type, const void* from) {
  return value_of(type, load_bits(type, from));
}

CUGUARD_DETAIL_API void store_number(number_type type, void* to, double value) {
  store_bits(type, to, nearest_bits(type, value));
}

CUGUARD_DETAIL_API std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  return scrambled(scrambled(seed) + index);
}

CUGUARD_DETAIL_END
