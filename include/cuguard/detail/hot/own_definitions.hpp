// Undoes what renaming a file's calls would do to a program's own runtime functions, such as a mock or an
// LD_PRELOAD shim. A definition in this file is renamed too, and only the assembler can tell that there is
// one, once it has read the whole file. One in a library is linked only if an object before it asks for its
// name.
#pragma once

#include "../catalogue/hooked_calls.hpp"
#include "../version.hpp"

#define CUGUARD_DETAIL_LIST_ROW(unused, function, twin, ...) \
  "," #function CUGUARD_DETAIL_IF_TWIN##twin("," #function #twin)
#define CUGUARD_DETAIL_EACH_CALLED CUGUARD_DETAIL_QUOTE(CUGUARD_DETAIL_THIS_FAMILY) "_\\name"
#define CUGUARD_DETAIL_EACH_INCLUDED CUGUARD_DETAIL_QUOTE(CUGUARD_DETAIL_INCLUDED_FAMILY) "_\\name"

#define CUGUARD_DETAIL_IF_weak(...)
#define CUGUARD_DETAIL_IF_globl(...) __VA_ARGS__
#define CUGUARD_DETAIL_ASK_FOR_ROW(unused, function, ...)                           \
  CUGUARD_DETAIL_PASTE(CUGUARD_DETAIL_IF_, CUGUARD_DETAIL_BINDING_FOR(_##function)) \
  (".ifndef " #function "\n.globl " #function "\n.endif\n")

// The symbol that a function's definition has been given, by a declaration whose type -flto does not compare.
#define CUGUARD_DETAIL_DECLARE_SYMBOL(hook) unsigned hook##_symbol(...) __asm__(#hook);
#define CUGUARD_DETAIL_SYMBOL_ROW(family, function, twin, ...) \
  CUGUARD_DETAIL_DECLARE_SYMBOL(family##_##function)           \
  CUGUARD_DETAIL_IF_TWIN##twin(CUGUARD_DETAIL_DECLARE_SYMBOL(family##_##function##twin))
#define CUGUARD_DETAIL_KEEP(symbol) __asm__("" : : "X"(symbol));
#define CUGUARD_DETAIL_KEEP_ROW(family, function, twin, ...) \
  CUGUARD_DETAIL_KEEP(family##_##function##_symbol)          \
  CUGUARD_DETAIL_IF_TWIN##twin(CUGUARD_DETAIL_KEEP(family##_##function##twin##_symbol))
#if !defined(__CUDACC__)
extern "C" {
CUGUARD_DETAIL_HOOKED_CALLS(CUGUARD_DETAIL_SYMBOL_ROW, CUGUARD_DETAIL_THIS_FAMILY)
}
#endif

/// In the global namespace, where a call with it finds what has been declared by the end of the file.
template <int CuguardUnused>
struct cuguard_detail_any_pointer {
  operator void*() const;
};

namespace {

template <int CuguardUnused>
char (&cuguard_has_runtime(char (*)[sizeof(cudaFree(cuguard_detail_any_pointer<CuguardUnused>()))]))[2];
template <int CuguardUnused>
char cuguard_has_runtime(...);

template <int CuguardUnused>
struct cuguard_last_function {
  // clang's -flto puts a `used` function first, and any other after those that were named before it.
#if defined(__CUDACC__) || !defined(__clang__)
  __attribute__((__used__))
#endif
  // clang-format off
  __attribute__((__noinline__, __no_instrument_function__, __no_profile_instrument_function__))
  static void cuguard_name_definitions() {
    __asm__(".irp name" CUGUARD_DETAIL_HOOKED_CALLS(CUGUARD_DETAIL_LIST_ROW, ) "\n"
            ".ifdef " CUGUARD_DETAIL_EACH_CALLED "\n"
            "  .ifndef " CUGUARD_DETAIL_HOOK_MARK CUGUARD_DETAIL_EACH_CALLED "\n"
            "    .weak \\name\n"
            "    .set \\name, " CUGUARD_DETAIL_EACH_CALLED "\n"
            "  .endif\n"
#if defined(__CUDACC__) && !defined(CUGUARD_SEPARATE_COMPILATION)
            // Header-only, a hook has another name until the file has left this one free.
            ".else\n"
            "  .weak " CUGUARD_DETAIL_EACH_CALLED "\n"
            "  .hidden " CUGUARD_DETAIL_EACH_CALLED "\n"
            "  .ifdef " CUGUARD_DETAIL_EACH_INCLUDED "\n"
            "    .set " CUGUARD_DETAIL_EACH_CALLED ", " CUGUARD_DETAIL_EACH_INCLUDED "\n"
            // -flto has put it in another partition.
            "  .else\n"
            "    .pushsection .text.cuguard, \"ax\"\n"
            "    .set " CUGUARD_DETAIL_EACH_CALLED ", .\n"
#if defined(__x86_64__)
            "    jmp " CUGUARD_DETAIL_EACH_INCLUDED "\n"
#else
            "    .balign 4\n"
            "    b " CUGUARD_DETAIL_EACH_INCLUDED "\n"
#endif
            "    .popsection\n"
            "  .endif\n"
#endif
            ".endif\n"
            ".set " CUGUARD_DETAIL_HOOK_MARK CUGUARD_DETAIL_EACH_CALLED ", 1\n"
            ".endr");
    if (sizeof(cuguard_has_runtime<CuguardUnused>(0)) == 2)  // NOLINT(modernize-use-nullptr): for C++98 too
      __asm__(CUGUARD_DETAIL_HOOKED_CALLS(CUGUARD_DETAIL_ASK_FOR_ROW, ));
  }
  // clang-format on

#if !defined(__CUDACC__)
  /// -flto cannot see who calls a definition by its real name, and would drop it.
  __attribute__((__used__, __noinline__, __no_instrument_function__)) static void cuguard_keep_definitions() {
    if (sizeof(cuguard_has_runtime<CuguardUnused>(0)) == 2) {  // NOLINT(modernize-use-nullptr)
      CUGUARD_DETAIL_HOOKED_CALLS(CUGUARD_DETAIL_KEEP_ROW, CUGUARD_DETAIL_THIS_FAMILY)
    }
#if defined(__clang__)
    CUGUARD_DETAIL_KEEP(cuguard_name_definitions)
#endif
  }
#endif
};

/// Compilers emit last what they have instantiated last, so this counts down past the file's own templates.
template <int CuguardSteps, bool CuguardIsLast = CuguardSteps == 0>
struct cuguard_end_of_file {
  static void cuguard_step() { cuguard_end_of_file<CuguardSteps - 1>::cuguard_step(); }
};
template <int CuguardSteps>
struct cuguard_end_of_file<CuguardSteps, true> {
  static void cuguard_step() {
#if !defined(__CUDACC__)
    cuguard_last_function<CuguardSteps>::cuguard_keep_definitions();
#endif
    cuguard_last_function<CuguardSteps>::cuguard_name_definitions();
  }
};

inline __attribute__((__unused__)) void cuguard_await_end_of_file() {
  cuguard_end_of_file<64>::cuguard_step();
}

}  // namespace
