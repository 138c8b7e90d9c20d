// What the adapters for doctest and GoogleTest share.
#pragma once

#include "../report/ids.hpp"
#include "request.hpp"

CUGUARD_DETAIL_BEGIN

enum class gpu_verdict : unsigned char { run, skip, fail };

struct gpu_answer {
  gpu_verdict verdict;
  std::string message;
};

/// After a fault, tests skip only once one has failed for it, so that the run cannot end as a success.
inline gpu_answer ask_for_gpu(std::string (*name_of_current_test)()) {
  test_history& history = this_threads_tests();
  history.name_of_current_test = name_of_current_test;
  const report found = find_gpu_for_test();
  if (found.empty()) {
    std::snprintf(history.last_test, sizeof history.last_test, "%s", name_of_current_test().c_str());
    return {gpu_verdict::run, {}};
  }
  if (found.ok()) return {gpu_verdict::skip, "skipped, for want of a GPU: " + found.findings()[0].summary()};
  if (history.fault.failed_a_test) return {gpu_verdict::skip, "skipped: " + found.text()};
  history.fault.failed_a_test = history.fault.known;
  return {gpu_verdict::fail, found.text()};
}

/// Lets a kernel test within an assertion say which test it faulted in.
inline void begin_assertion(std::string (*name_of_current_test)()) {
  this_threads_tests().name_of_current_test = name_of_current_test;
}

/// Returns whether the assertion holds.
inline bool end_assertion(const report& result) {
  for (const finding& item : result.findings()) {
    const bool ends_gpu_tests = item.sticky() || item.id() == ids::canary_timeout;
    if (!ends_gpu_tests || item.severity() != severity::error) continue;
    record_fault(nullptr, "", 0);
    this_threads_tests().fault.failed_a_test = true;
  }
  return result.ok();
}

CUGUARD_DETAIL_END
