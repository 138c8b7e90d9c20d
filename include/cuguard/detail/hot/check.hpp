// The guard around a call that returns a status.
#pragma once

#include "../catalogue/calls.hpp"
#include "../report/policy.hpp"
#include "device_side.hpp"
#include "status.hpp"
#include "thread_state.hpp"

CUGUARD_DETAIL_BEGIN_HOT

using diagnoser = report (*)(status_code, const call_site&);

CUGUARD_DETAIL_API report diagnose_call(status_code status, const call_site& site);
CUGUARD_DETAIL_API report diagnose_library_call(status_code status, const call_site& site);
/// These three take a status of 0 where the guard must look for a failure that the call did not return.
CUGUARD_DETAIL_API report diagnose_checked(diagnoser diagnose, status_code status, const call_site& site);
CUGUARD_DETAIL_API void raise_call(diagnoser diagnose, status_code status, const call_site& site,
                                   failure_policy policy);
CUGUARD_DETAIL_API void warn_of_call(diagnoser diagnose, status_code status, const call_site& site,
                                     failure_policy policy);
CUGUARD_DETAIL_API report explain_code(status_code status);

template <class Code>
constexpr diagnoser diagnoser_for() {
  return std::is_same<Code, library_code>::value ? diagnose_library_call : diagnose_call;
}

/// Keeps a guarded launch that succeeded as a suspect of a later fault.
CUGUARD_DETAIL_API void accept_guarded_launch(const char* file, int line, const char* text);

/// Most calls need nothing but a comparison; the rest are told apart at compile time.
#if defined(__NVCC__) && defined(__CUDACC__)
#pragma nv_exec_check_disable  // it is only ever evaluated by the compiler
#endif
template <class Text>
CUGUARD_DETAIL_HOST_DEVICE constexpr call_kind kind_that_matters(Text text) {
  const call_kind kind = find_call(text).kind;
  return kind >= call_kind::last_error && kind <= call_kind::device_sync ? kind : call_kind::other;
}

inline namespace CUGUARD_DETAIL_MODE {

template <class Code>
CUGUARD_DETAIL_OUT_OF_LINE void fail(Code status, const char* file, int line, const char* text,
                                     const char* arch_list) {
  raise_call(diagnoser_for<Code>(), status, {file, line, text, arch_list}, this_files_policy());
}

template <class Code>
CUGUARD_DETAIL_OUT_OF_LINE void log_failure(Code status, const char* file, int line, const char* text,
                                            const char* arch_list) noexcept {
  without_throwing([&] {
    warn_of_call(diagnoser_for<Code>(), status, {file, line, text, arch_list}, this_files_policy());
  });
}

/// A temporary that is made before the call is evaluated, and is then given its status. Where the file has no
/// hooks, nothing need know that a guard is open.
template <call_kind Kind, bool IsHooked = false>
class checked_call {
 public:
#if !defined(__CUDA_ARCH__)
  CUGUARD_DETAIL_HOST_DEVICE checked_call()
      : extent_(is_opened ? tracker().open_guard() : guard_kind::none) {}
#endif

  template <class Code>
  CUGUARD_DETAIL_HOST_DEVICE void raise_failure(Code status, call_site site) {
#if defined(__CUDA_ARCH__)
    if (status.code == 0) return;
    print_on_device(status.code, site);
    __trap();
#else
    if (needs_report(status.code, site)) fail(status, site.file, site.line, site.text, site.arch_list);
#endif
  }

  template <class Code>
  CUGUARD_DETAIL_HOST_DEVICE void warn_of_failure(Code status, call_site site) noexcept {
#if defined(__CUDA_ARCH__)
    if (status.code != 0) print_on_device(status.code, site);
#else
    if (needs_report(status.code, site)) log_failure(status, site.file, site.line, site.text, site.arch_list);
#endif
  }

  /// `Report` puts off the need for the complete type.
  template <class Code, class Report = report>
  [[nodiscard]] Report diagnose_failure(Code status, call_site site) {
    return needs_report(status.code, site) ? diagnose_checked(diagnoser_for<Code>(), status, site) : Report{};
  }

 private:
  static constexpr bool is_launch = Kind == call_kind::launch || Kind == call_kind::graph_launch;
  static constexpr bool is_opened = IsHooked || is_launch;

  bool needs_report(int code, [[maybe_unused]] call_site site) {
    if constexpr (is_opened) tracker().close_guard(extent_.release());
    if (code != 0) return true;
    if constexpr (Kind == call_kind::device_sync) tracker().note_device_wait();
    if constexpr (is_launch) accept_guarded_launch(site.file, site.line, site.text);
    if constexpr (Kind == call_kind::last_error) {
      if (seen_fault::get() != 0) return true;
    }
    return is_opened && !tracker().is_unobserved();
  }

  std::conditional_t<is_opened, open_guard, guard_kind> extent_{};
};

}  // namespace CUGUARD_DETAIL_MODE

CUGUARD_DETAIL_END_HOT

#if defined(__CUDA_ARCH_LIST__)
#define CUGUARD_DETAIL_ARCH_LIST CUGUARD_DETAIL_QUOTE(__CUDA_ARCH_LIST__)
#else
#define CUGUARD_DETAIL_ARCH_LIST ""
#endif

// <cuguard/auto.hpp> makes it true, whether it comes before this header or after.
#if !defined(CUGUARD_DETAIL_IS_HOOKED)
#define CUGUARD_DETAIL_IS_HOOKED false
#endif

#define CUGUARD_DETAIL_CHECKED(action, text, ...)                                                          \
  (::cuguard::detail::checked_call<::cuguard::detail::kind_that_matters(text), CUGUARD_DETAIL_IS_HOOKED>() \
       .action(::cuguard::detail::code_of((__VA_ARGS__)),                                                  \
               ::cuguard::detail::call_site{__FILE__, __LINE__, text, CUGUARD_DETAIL_ARCH_LIST}))
