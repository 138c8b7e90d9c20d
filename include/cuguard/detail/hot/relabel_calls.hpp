// Sends a .cpp file's runtime calls to their hooks when CUDA's header came first, as in a precompiled header.
// It is too late for the pragma, but g++ takes an asm label on a second declaration.
#pragma once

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
