// Redirects this file's calls of the runtime's launch functions, those in nvcc's host stubs included. None of
// this is documented by NVIDIA, and most variants of it fail in silence: the portability checks see each hook
// fire on each toolkit.
#pragma once

#include "call_signatures.hpp"
#include "hooked_launch.hpp"

#undef CUGUARD_DETAIL_IS_HOOKED
#define CUGUARD_DETAIL_IS_HOOKED true

#if !defined(__CUDA_ARCH__)

// An asm label makes `name` link to our hook in this file.
// The hook is weak, so a binary keeps one for each mode. `name` may be a macro for a _ptsz twin.
#define CUGUARD_DETAIL_HOOK(name, ...)                                                            \
  CUGUARD_DETAIL_HOOK_AS(                                                                         \
      name, CUGUARD_DETAIL_JOIN(cuguard_auto, CUGUARD_DETAIL_RELEASE, CUGUARD_DETAIL_MODE, name), \
      __VA_ARGS__)
#define CUGUARD_DETAIL_HOOK_AS(name, hook, ...)                                 \
  extern "C" cudaError_t name(__VA_ARGS__) __asm__(CUGUARD_DETAIL_QUOTE(hook)); \
  extern "C" CUGUARD_DETAIL_HIDDEN cudaError_t hook(__VA_ARGS__);               \
  extern "C" __attribute__((weak)) CUGUARD_DETAIL_HIDDEN cudaError_t hook(__VA_ARGS__)

#define CUGUARD_DETAIL_HOOK_LAUNCH(name, Kernel)                                                           \
  extern "C" cudaError_t cuguard_detail_real_##name(const void*, dim3, dim3, void**, size_t,               \
                                                    cudaStream_t) __asm__(CUGUARD_DETAIL_QUOTE(name));     \
  CUGUARD_DETAIL_HOOK(name, Kernel kernel, dim3 grid, dim3 block, void** arguments, size_t shared,         \
                      cudaStream_t stream) {                                                               \
    namespace guard = ::cuguard::detail;                                                                   \
    guard::tracker().note_kernel(kernel);                                                                  \
    guard::tracker().note_shape(grid, block, shared, stream);                                              \
    if (guard::wraps_launches || !guard::tracker().is_unobserved()) {                                      \
      return guard::make_observed_launch({cuguard_detail_real_##name, nullptr, nullptr, arguments,         \
                                          guard::explicit_stream(nullptr), guard::this_files_wrapper()},   \
                                         __builtin_return_address(0), guard::this_files_policy());         \
    }                                                                                                      \
    const cudaError_t status = cuguard_detail_real_##name(kernel, grid, block, arguments, shared, stream); \
    return guard::after_hooked_launch(status, nullptr, __builtin_return_address(0),                        \
                                      guard::this_files_policy());                                         \
  }

// NOLINTBEGIN(misc-definitions-in-headers)
CUGUARD_DETAIL_HOOK_LAUNCH(cudaLaunchCooperativeKernel, const void*)

CUGUARD_DETAIL_HOOK(cudaLaunchKernelExC, const cudaLaunchConfig_t* config, const void* kernel,
                    void** arguments) {
  namespace guard = ::cuguard::detail;
  if (!config) return guard::unhooked::launch_with(config, kernel, arguments);
  guard::tracker().note_kernel(kernel);
  guard::tracker().note_shape(config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream);
  if (guard::wraps_launches || !guard::tracker().is_unobserved()) {
    return guard::make_observed_launch({nullptr, guard::unhooked::launch_with, config, arguments,
                                        guard::explicit_stream(nullptr), guard::this_files_wrapper()},
                                       __builtin_return_address(0), guard::this_files_policy());
  }
  const cudaError_t status = guard::unhooked::launch_with(config, kernel, arguments);
  return guard::after_hooked_launch(status, config, __builtin_return_address(0), guard::this_files_policy());
}

#if defined(__NVCC__)

CUGUARD_DETAIL_HOOK_LAUNCH(cudaLaunchKernel, const void*)

// From CUDA 13 a stub launches by a handle, which the runtime's queries take as they do an address.
#if CUDART_VERSION >= 12080 && !defined(__NV_LEGACY_LAUNCH) && defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
CUGUARD_DETAIL_HOOK_LAUNCH(__cudaLaunchKernel_ptsz, cudaKernel_t)
#elif CUDART_VERSION >= 12080 && !defined(__NV_LEGACY_LAUNCH)
CUGUARD_DETAIL_HOOK_LAUNCH(__cudaLaunchKernel, cudaKernel_t)
#endif

// A stub passes a cudaStream_t*, which fits this overload better than the real one. Its name holds the
// kernel's.
extern "C" cudaError_t __cudaPopCallConfiguration(dim3*, dim3*, size_t*, void*);
static inline __attribute__((unused)) cudaError_t __cudaPopCallConfiguration(
    dim3* grid, dim3* block, size_t* shared, cudaStream_t* stream, const char* stub = __builtin_FUNCTION()) {
  ::cuguard::detail::tracker().note_stub(stub);
  const cudaError_t status = __cudaPopCallConfiguration(grid, block, shared, static_cast<void*>(stream));
  if (status == cudaSuccess) return cudaSuccess;
  ::cuguard::detail::after_missing_configuration(status, __builtin_return_address(0),
                                                 ::cuguard::detail::this_files_policy());
  return status;
}

#else

// clang's stub ignores asm labels, but takes a body that is for inlining only. That must call another symbol.
extern "C" {
extern __inline__ __attribute__((gnu_inline, always_inline)) cudaError_t cudaLaunchKernel(
    const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared, cudaStream_t stream) {
  const cudaLaunchConfig_t config{grid, block, shared, stream, nullptr, 0};
  return cudaLaunchKernelExC(&config, kernel, arguments);
}
}

// clang reads CUDA's headers before this one, too early for a pragma, so other calls get such a body too. It
// shares only the function's symbol, so that the file may still define the function.
#define CUGUARD_DETAIL_FORWARD_TO(hook, function, ...)                                                       \
  extern "C" CUGUARD_DETAIL_HIDDEN cudaError_t hook CUGUARD_DETAIL_PARAMETERS(__VA_ARGS__);                  \
  extern __inline__ __attribute__((gnu_inline, always_inline)) cudaError_t CUGUARD_DETAIL_PASTE(hook, _body) \
      CUGUARD_DETAIL_PARAMETERS(__VA_ARGS__) __asm__(CUGUARD_DETAIL_QUOTE(function));                        \
  extern __inline__ __attribute__((gnu_inline, always_inline)) cudaError_t CUGUARD_DETAIL_PASTE(hook, _body) \
      CUGUARD_DETAIL_PARAMETERS(__VA_ARGS__) {                                                               \
    return hook CUGUARD_DETAIL_ARGUMENTS(__VA_ARGS__);                                                       \
  }
#define CUGUARD_DETAIL_FORWARD_ROW(family, function, twin, ...) \
  CUGUARD_DETAIL_FORWARD_TO(CUGUARD_DETAIL_HOOK_NAME(family, function), function, __VA_ARGS__)
#if defined(CUGUARD_DETAIL_INCLUDED_HOOKS)
// The assembler warns of such a definition beside a hook's weak reference, after the file's last line.
#if CUGUARD_DETAIL_WITH_DEFINITIONS && __has_warning("-Wsource-mgr")
#pragma clang diagnostic ignored "-Wsource-mgr"
#endif
CUGUARD_DETAIL_HOOKED_CALLS(CUGUARD_DETAIL_FORWARD_ROW, CUGUARD_DETAIL_THIS_FAMILY)
#endif

#endif
// NOLINTEND(misc-definitions-in-headers)

#endif
