// Notes the GPU variables that nvcc's stubs register. They are not scanned, so a NaN may come through one.
#pragma once

#include "scan_order.hpp"

#if defined(__NVCC__) && !defined(__CUDA_ARCH__)

// As with a launch, an asm label makes `name` link to a weak hook.
// NOLINTBEGIN(bugprone-macro-parentheses,misc-definitions-in-headers)
#define CUGUARD_DETAIL_HOOK_VARIABLES(name, hook, Shadow)                                                \
  extern "C" void cuguard_detail_real_##name(void**, Shadow, char*, const char*, int, size_t, int,       \
                                             int) __asm__(#name);                                        \
  extern "C" void name(void**, Shadow, char*, const char*, int, size_t, int,                             \
                       int) __asm__(CUGUARD_DETAIL_QUOTE(hook));                                         \
  extern "C" CUGUARD_DETAIL_HIDDEN void hook(void**, Shadow, char*, const char*, int, size_t, int, int); \
  extern "C" __attribute__((weak)) CUGUARD_DETAIL_HIDDEN void hook(                                      \
      void** code, Shadow shadow, char* address, const char* symbol, int is_extern, size_t bytes,        \
      int is_constant, int is_global) {                                                                  \
    ::cuguard::detail::device_variables().add(symbol, bytes);                                            \
    cuguard_detail_real_##name(code, shadow, address, symbol, is_extern, bytes, is_constant, is_global); \
  }

CUGUARD_DETAIL_HOOK_VARIABLES(__cudaRegisterVar,
                              CUGUARD_DETAIL_JOIN(cuguard_sanitize, CUGUARD_DETAIL_RELEASE, plain, variable),
                              char*)
CUGUARD_DETAIL_HOOK_VARIABLES(__cudaRegisterManagedVar,
                              CUGUARD_DETAIL_JOIN(cuguard_sanitize, CUGUARD_DETAIL_RELEASE, managed,
                                                  variable),
                              void**)
// NOLINTEND(bugprone-macro-parentheses,misc-definitions-in-headers)

#endif
