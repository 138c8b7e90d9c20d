// Sends a file's runtime calls to their hooks, ahead of any CUDA header. An asm label would miss each
// function that has a __device__ twin, so this uses #pragma redefine_extname, which nvcc's first pass
// rejects.
#pragma once

#include "../catalogue/hooked_calls.hpp"
#include "../version.hpp"

#if defined(__CUDACC__) && !defined(__CUDA_ARCH__)
#define CUGUARD_DETAIL_RENAMES_CALLS
#define CUGUARD_DETAIL_INCLUDED_HOOKS CUGUARD_DETAIL_INCLUDED_FAMILY
// nvcc's last host pass reads this header again, without the program's -D flags. This declaration, which is
// a macro there, tells it the family.
struct CUGUARD_DETAIL_THIS_FAMILY;
void CUGUARD_DETAIL_LAST_PASS(CUGUARD_DETAIL_THIS_FAMILY);
#elif !defined(__CUDACC__) && defined(__CUDA_ARCH__)
#define CUGUARD_DETAIL_LAST_PASS(family) \
  cuguard_detail_first_pass();           \
  CUGUARD_DETAIL_REDIRECT_CALLS(family) void cuguard_detail_last_pass()
#elif !defined(__CUDACC__)
#if __INCLUDE_LEVEL__ > 0
#pragma GCC system_header  // for a `defined` that a macro makes, which g++ and clang take with a warning
#endif
// A -D flag can give a function a name that has no hook, and then the file is left alone.
#define CUGUARD_DETAIL_IS_RENAMED(nothing, function, ...) || defined(function##nothing)
#pragma push_macro("cudaThreadSynchronize")
#undef cudaThreadSynchronize
#if !(0 CUGUARD_DETAIL_HOOKED_CALLS(CUGUARD_DETAIL_IS_RENAMED, ))
#define CUGUARD_DETAIL_RENAMES_CALLS
#define CUGUARD_DETAIL_IS_HOOKED true
CUGUARD_DETAIL_REDIRECT_CALLS(CUGUARD_DETAIL_THIS_FAMILY)
#endif
#pragma pop_macro("cudaThreadSynchronize")
#endif
