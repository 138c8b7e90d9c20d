// Makes each hooked call twice, for costs.py, and prints their names. With AS_RUNTIME it is instead a runtime
// in which they all succeed.
#include <cstdio>
#include <cuguard/detail/hot/call_signatures.hpp>

#if defined(AS_RUNTIME)

#define DEFINE(unused, function, twin, role, ...) \
  extern "C" cudaError_t function(__VA_ARGS__) { return cudaSuccess; }
CUGUARD_DETAIL_HOOKED_CALLS(DEFINE, )

#else

#define DECLARE(unused, function, twin, role, ...) extern "C" cudaError_t function(__VA_ARGS__);
CUGUARD_DETAIL_HOOKED_CALLS(DECLARE, )  // NOLINT(readability-redundant-declaration): toolkits lack some

/// Callgrind starts a new count here.
extern "C" __attribute__((noinline)) void lap() { __asm__ volatile(""); }

/// The first call binds the function, and the second is counted.
template <auto Function, class... Parameters>
void measure(const char* name, cudaError_t (*)(Parameters...)) {
  std::puts(name);
  // NOLINTBEGIN(bugprone-invalid-enum-default-initialization): no function reads its arguments.
  Function(Parameters{}...);
  lap();
  Function(Parameters{}...);
  lap();
  // NOLINTEND(bugprone-invalid-enum-default-initialization)
}

int main() {
#define MEASURE(unused, function, ...) measure<function>(#function, decltype(&function){});
  CUGUARD_DETAIL_HOOKED_CALLS(MEASURE, )
}

#endif
