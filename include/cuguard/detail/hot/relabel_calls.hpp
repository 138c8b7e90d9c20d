// Sends a .cpp file's runtime calls to their hooks when CUDA's header came first, as in a precompiled header.
// It is too late for the pragma, but g++ takes an asm label on a second declaration.
#pragma once

#include "../catalogue/hooked_calls.hpp"
#include "../version.hpp"

#if __INCLUDE_LEVEL__ > 0
#pragma GCC system_header  // for a `defined` that a macro makes
#endif

// The program's macro can give a function a name that has no hook. CUDA's own macros give it its twin's.
#define CUGUARD_DETAIL_MAY_BE_MACRO_none 0
#define CUGUARD_DETAIL_MAY_BE_MACRO_v2 1
#define CUGUARD_DETAIL_MAY_BE_MACRO_ptds defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define CUGUARD_DETAIL_MAY_BE_MACRO_ptsz defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define CUGUARD_DETAIL_IS_OWN_MACRO(nothing, function, twin, ...) \
  || (defined(function##nothing) && !CUGUARD_DETAIL_MAY_BE_MACRO##twin)
#pragma push_macro("cudaThreadSynchronize")
#undef cudaThreadSynchronize
// Such a file is left alone, as is one that config.hpp would refuse.
#if !(0 CUGUARD_DETAIL_HOOKED_CALLS(CUGUARD_DETAIL_IS_OWN_MACRO, )) && __cplusplus >= 201703L && \
    (defined(__cpp_exceptions) || CUGUARD_DETAIL_ON_ERROR != CUGUARD_DETAIL_ON_ERROR_IS_throw)

#include "../hide_macros.hpp"

#include "call_signatures.hpp"

#include "../restore_macros.hpp"

#define CUGUARD_DETAIL_RENAMES_CALLS
#undef CUGUARD_DETAIL_IS_HOOKED
#define CUGUARD_DETAIL_IS_HOOKED true

#define CUGUARD_DETAIL_RELABEL_AS(hook, function, ...) \
  extern "C" cudaError_t function CUGUARD_DETAIL_PARAMETERS(__VA_ARGS__) __asm__(CUGUARD_DETAIL_QUOTE(hook));
#define CUGUARD_DETAIL_RELABEL_ROW(family, function, twin, ...) \
  CUGUARD_DETAIL_RELABEL_AS(CUGUARD_DETAIL_HOOK_NAME(family, function), function, __VA_ARGS__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wredundant-decls"
CUGUARD_DETAIL_HOOKED_CALLS(CUGUARD_DETAIL_RELABEL_ROW, CUGUARD_DETAIL_THIS_FAMILY)
#pragma GCC diagnostic pop

#endif
#pragma pop_macro("cudaThreadSynchronize")
