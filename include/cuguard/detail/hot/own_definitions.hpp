// Gives a file that defines a runtime function itself, such as a mock or an LD_PRELOAD shim, that function's
// name back. The pragma that renames calls renames such a definition too, and only the assembler can tell
// that there is one, once it has read the whole file. Compilers emit a template's static initialiser last.
#pragma once

#include "../catalogue/hooked_calls.hpp"
#include "../version.hpp"

#define CUGUARD_DETAIL_LIST_ROW(unused, function, twin, ...) \
  "," #function CUGUARD_DETAIL_IF_TWIN##twin("," #function #twin)
#define CUGUARD_DETAIL_EACH_CALLED CUGUARD_DETAIL_QUOTE(CUGUARD_DETAIL_THIS_FAMILY) "_\\name"
#define CUGUARD_DETAIL_EACH_INCLUDED CUGUARD_DETAIL_QUOTE(CUGUARD_DETAIL_INCLUDED_FAMILY) "_\\name"

#if defined(__NVCC__) && defined(__CUDACC__)
#pragma nv_diagnostic push
#pragma nv_diag_suppress 114  // nvcc leaves it to the host compiler to define `reached`
#endif
#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wglobal-constructors"
#endif

namespace {

template <int Unused>
struct cuguard_end_of_file {
  static cuguard_end_of_file reached;

  // clang-format off
  __attribute__((always_inline)) cuguard_end_of_file() {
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
  }
  // clang-format on
};

template <int Unused>
cuguard_end_of_file<Unused> cuguard_end_of_file<Unused>::reached;

__attribute__((unused)) void* const cuguard_awaited = &cuguard_end_of_file<0>::reached;

}  // namespace

#if defined(__clang__)
#pragma clang diagnostic pop
#endif
#if defined(__NVCC__) && defined(__CUDACC__)
#pragma nv_diagnostic pop
#endif
