// A user's handler or logger, as every binary in the process holds it.
#pragma once

#include "report.hpp"

CUGUARD_DETAIL_BEGIN_PUBLIC
namespace detail_types {

/// Counted, so that it outlives its replacement while another thread is inside it.
struct callable {
  void (*invoke)(callable*, const report&);
  void (*destroy)(callable*);
  long references;
};

enum class role : unsigned char { handler, logger };

struct sighting {
  unsigned long long hash;  ///< of something that was logged
  const sighting* earlier;
};

/// Plain data that is never destroyed, so guards work during static destruction.
struct hooks {
  callable* functions[2];
  const sighting* logged;
  char lock;
};

}  // namespace detail_types
CUGUARD_DETAIL_END_PUBLIC

CUGUARD_DETAIL_BEGIN_HOT

CUGUARD_DETAIL_API callable* retain(callable* function) noexcept;
CUGUARD_DETAIL_API void release(callable* function) noexcept;
/// Both return a reference that the caller then owns.
CUGUARD_DETAIL_API callable* installed(role which) noexcept;
CUGUARD_DETAIL_API callable* install(role which, callable* function) noexcept;

/// Makes dlclose leave the binary that holds `address` in memory.
CUGUARD_DETAIL_API void keep_loaded(const void* address) noexcept;
CUGUARD_DETAIL_API void print_to_standard_error(const report& result);
/// What the default handler does.
CUGUARD_DETAIL_API void throw_or_abort(const report& result, failure_policy policy);
/// Sends the warnings to the logger, and a report with an error to wherever `policy` says.
CUGUARD_DETAIL_API void dispatch(const report& result, failure_policy policy);

template <class Function>
struct callable_of : callable {
  explicit callable_of(Function given)
      : callable{call, dispose, 1}, function(static_cast<Function&&>(given)) {
    keep_loaded(reinterpret_cast<const void*>(&call));
  }
  static void call(callable* self, const report& result) {
    static_cast<callable_of*>(self)->function(result);
  }
  static void dispose(callable* self) { delete static_cast<callable_of*>(self); }
  Function function;
};

inline callable* hold_pointer(void (*function)(const report&)) {
  if (!function) return nullptr;
  keep_loaded(reinterpret_cast<const void*>(function));
  return new callable_of<decltype(function)>(function);
}

CUGUARD_DETAIL_BEGIN_COLD
#if CUGUARD_DETAIL_EXCEPTIONS
// Kept even if this file does not call it: a file that has only check.hpp cannot define it for itself.
#if defined(CUGUARD_SEPARATE_COMPILATION) && defined(__GNUC__)
__attribute__((used))
#endif
inline void
throw_failure(const report& result) {
  throw failure(result);
}
#endif
CUGUARD_DETAIL_END_COLD

CUGUARD_DETAIL_END_HOT

CUGUARD_DETAIL_BEGIN_PUBLIC

template <bool Throws, int OnError>
void report::raise() const {
  if (!empty()) detail::dispatch(*this, detail::this_files_policy());
}

CUGUARD_DETAIL_END_PUBLIC
