/* Guards every launch, copy, allocation and wait, with no edit to any of them. Build with
     nvcc -Xcompiler=-include,/path/to/cuguard/auto.hpp
   or link cuguard::auto, which covers .cpp files too. Included in any other way, it guards launches alone.
   In a C file it is empty. */
#if defined(__cplusplus) && !defined(CUGUARD_DETAIL_AUTO_HPP)
#define CUGUARD_DETAIL_AUTO_HPP

/* A .cpp file that never asked for it may have any standard and any warnings. */
#if defined(__GNUC__) && !defined(__CUDACC__) && !defined(__CUDA__) && __INCLUDE_LEVEL__ > 0
#pragma GCC system_header
#endif

#if defined(__linux__) && defined(__LP64__) && defined(__GNUC__) && !defined(__NVCOMPILER) && \
    !defined(CUGUARD_AUTO_LAUNCHES_ONLY) &&                                                   \
    (defined(__CUDACC__) || defined(__CUDA_ARCH__) || defined(CUGUARD_SEPARATE_COMPILATION))
extern "C++" {
#if !defined(__CUDA_RUNTIME_API_H__)
#include "detail/hot/redirect_calls.hpp"
#elif !defined(__CUDACC__) && !defined(__clang__)
#include "detail/hot/relabel_calls.hpp"
#endif
#if defined(CUGUARD_DETAIL_RENAMES_CALLS)
#include "detail/hot/own_definitions.hpp"
#endif
}
#endif

#if defined(__CUDACC__) || defined(__CUDA__)

/* Only ahead of the cuda_runtime.h that nvcc includes can the function behind <<<...>>> be replaced by one
   that takes a line. */
#if defined(__NVCC__) && !defined(__CUDA_RUNTIME_H__) && defined(__linux__) && defined(__LP64__)
#define CUGUARD_DETAIL_SEES_LINES 1
#define __cudaPushCallConfiguration cuguard_detail_replaced_push
#include <cuda_runtime.h>
#undef __cudaPushCallConfiguration

namespace cuguard_detail_runtime {
extern "C" __host__ __device__ unsigned __cudaPushCallConfiguration(dim3, dim3, size_t, cudaStream_t);
}
static __host__ __device__ inline unsigned __cudaPushCallConfiguration(dim3, dim3 = 1, size_t = 0,
                                                                       cudaStream_t = nullptr,
                                                                       const char* = __builtin_FILE(),
                                                                       int = __builtin_LINE());
#else
#define CUGUARD_DETAIL_SEES_LINES 0
#include <cuda_runtime.h>
#endif

#if defined(__clang__) && !defined(__NVCC__) && defined(__linux__) && defined(__LP64__) && \
    !defined(CUGUARD_AUTO_LAUNCHES_ONLY)
#define CUGUARD_DETAIL_INCLUDED_HOOKS CUGUARD_DETAIL_THIS_FAMILY
#endif

#include "detail/hide_macros.hpp"

#include "detail/hot/hooked_launch.hpp"

#if CUGUARD_DETAIL_SEES_LINES
static __host__ __device__ inline __attribute__((unused)) unsigned __cudaPushCallConfiguration(
    dim3 grid, dim3 block, size_t shared, cudaStream_t stream, [[maybe_unused]] const char* file,
    [[maybe_unused]] int line) {
#if !defined(__CUDA_ARCH__)
  ::cuguard::detail::tracker().note_line(file, line);
#endif
  return cuguard_detail_runtime::__cudaPushCallConfiguration(grid, block, shared, stream);
}
#endif

#if !CUGUARD_DETAIL_LINUX || defined(__NVCOMPILER) || !(defined(__NVCC__) || defined(__clang__))
#pragma message("cuguard/auto.hpp guards no launch with this compiler or system: use CUGUARD_LAUNCH")
#else
#if (CUDART_VERSION < 12000 || CUDART_VERSION > 13050) && !defined(CUGUARD_AUTO_ANY_TOOLKIT)
#pragma message( \
    "cuguard/auto.hpp is known to work from CUDA 12.0 to 13.5: run with CUGUARD_AUTO=trace to see that it does here, then define CUGUARD_AUTO_ANY_TOOLKIT")
#endif
#include "detail/hot/launch_hooks.hpp"
#endif

#if CUGUARD_DETAIL_WITH_DEFINITIONS
#include "detail/diagnose/call_hooks.hpp"
#include "detail/diagnose/library.hpp"
#endif

#include "detail/restore_macros.hpp"

#endif
#endif
