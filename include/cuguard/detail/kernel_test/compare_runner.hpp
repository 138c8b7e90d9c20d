// Compares memory that the user already has, wherever it lies.
#pragma once

#include "../compare/bulk_tally.hpp"
#include "dead_context.hpp"
#include "output_verdicts.hpp"
#include "request_checks.hpp"

CUGUARD_DETAIL_BEGIN

inline void compare_on_host(const buffer_request& output, const void* result, const device_facts& device,
                            report& out) {
  const test_request request{{check_kind::comparison}, "", 0, nullptr, 0};
  const byte_buffer narrowed = narrowed_expectation(output);
  const void* expected = narrowed.size() > 0 ? narrowed.at(0) : output.expected;
  output_verdicts verdicts(request);
  verdicts.add(output, {nullptr, static_cast<const char*>(expected), static_cast<const char*>(result)},
               nullptr, tally_in_bulk);
  if (const std::size_t nan_at = verdicts.first_expected_nan(); nan_at < output.count)
    return out.merge(refusal_of_nan(refused_text(request.subject), nan_at));
  verdicts.judge(device, false, out);
  if (verdicts.all_right()) check_passed(request.subject, verdicts.passed(), device, out);
}

inline void compare_on_device(const buffer_request& output, const device_facts& device, report& out) {
  byte_buffer result(output.count * output.layout.size);
  workspace space(0);
  space.wait_for_device();
  space.copy(result.at(0), output.contents, result.size(), cudaMemcpyDefault);
  space.wait();
  if (!space.ok()) return report_unusable_device({check_kind::comparison}, space, out);
  compare_on_host(output, result.at(0), device, out);
}

/// Pinned and managed memory may still be being written, so they are waited for like device memory.
inline void compare_anywhere(const buffer_request& output, report& out) {
  if (!is_device_free("the comparison", out)) return;
  if (const int status = probe_driver_start()) {
    // A forked child inherits its parent's device pointers. Where CUDA never started there are none.
    if (status != cuda_code::not_initialised || is_host_memory(output.contents))
      return compare_on_host(output, output.contents, {}, out);
    out = diagnose_own_call(status, "cudaGetDeviceCount()");
    return check_not_run({check_kind::comparison}, out);
  }
  pending_error earlier;
  cudaPointerAttributes memory{};
  const int status = clear_if_failed(cudaPointerGetAttributes(&memory, output.contents));
  if (is_fault(status)) {
    report_dead_context("the comparison", status, "cudaPointerGetAttributes", out);
  } else if (status == 0 && memory.type == cudaMemoryTypeUnregistered) {
    compare_on_host(output, output.contents, {}, out);
  } else {
    bool started = false;
    const auto compare = [&](const device_facts& device, report& found) {
      started = true;
      compare_on_device(output, device, found);
    };
    out = status != 0 ? diagnose_own_call(status, "cudaPointerGetAttributes")
                      : run_isolated({memory.device, true}, compare);
    if (!started) check_not_run({check_kind::comparison}, out);
  }
  earlier.add_to(out, 0);
}

CUGUARD_DETAIL_API report run_comparison(buffer_request& output, std::size_t result_count,
                                         bool may_be_on_device, const char* file, int line) {
  const std::string what = refused_text({check_kind::comparison});
  report out = check_buffer(output, what.c_str());
  if (result_count > 0 && !output.contents) {
    out = refusal(printed("%s was given a null pointer for %zu elements", what.c_str(), output.count),
                  "check the allocation that it came from");
  } else if (result_count != output.count) {
    out = refusal(printed("the result has %zu elements, but %zu are expected", result_count, output.count),
                  "compare ranges of the same length");
  } else if (out.empty() && may_be_on_device && output.count > 0) {
    compare_anywhere(output, out);
  } else if (out.empty()) {
    compare_on_host(output, output.contents, {}, out);
  }
  place_findings(file, line, out);
  return out;
}

CUGUARD_DETAIL_END
