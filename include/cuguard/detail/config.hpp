// The build modes, and the attributes that the other headers are written in.
#pragma once

// #error would let the compiler go on to hundreds of others, and a missing file stops it.
#if defined(_MSVC_LANG) ? _MSVC_LANG < 201703L : __cplusplus < 201703L
#include <cuguard needs C++17: compile this file with -std=c++17 or later>
#endif

#include <cstddef>

#include "version.hpp"

// Names the release, and the standard library too: reports hold std::string, so binaries with different ones
// must share no report, handler or code.
#if defined(_LIBCPP_VERSION)
#define CUGUARD_DETAIL_NAME libcxx
#elif defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI
#define CUGUARD_DETAIL_NAME old_abi
#else
#define CUGUARD_DETAIL_NAME release
#endif
#define CUGUARD_DETAIL_RELEASE                                                           \
  CUGUARD_DETAIL_JOIN(CUGUARD_DETAIL_NAME, CUGUARD_VERSION_MAJOR, CUGUARD_VERSION_MINOR, \
                      CUGUARD_VERSION_PATCH)

#if defined(__linux__) && defined(__LP64__)
#define CUGUARD_DETAIL_LINUX 1
#else
#define CUGUARD_DETAIL_LINUX 0
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define CUGUARD_DETAIL_EXCEPTIONS 1
#else
#define CUGUARD_DETAIL_EXCEPTIONS 0
#endif

// A device pass runs once per target and emits no host code, so it gets declarations alone.
#if defined(__CUDA_ARCH__) || defined(CUGUARD_SEPARATE_COMPILATION)
#define CUGUARD_DETAIL_WITH_DEFINITIONS 0
#else
#define CUGUARD_DETAIL_WITH_DEFINITIONS 1
#endif

// nvcc's function that registers a file's GPU code refers to a local label, which -flto puts in its first
// partition. Our definitions would push the function out of that one, unless g++ meets it before them and
// does not merge it with the file's other constructors.
#if CUGUARD_DETAIL_WITH_DEFINITIONS && CUGUARD_DETAIL_LINUX && defined(__NVCC__) && defined(__CUDACC__) && \
    !defined(__clang__)
static void __sti____cudaRegisterAll() __attribute__((unused, noinline, section(".text.startup")));
#endif

// With the static runtime every shared library has a last error of its own. Were our inline functions
// merged across libraries, one library's check would read another's runtime; hence hidden visibility.
#if defined(__GNUC__) && !defined(_WIN32)
#define CUGUARD_DETAIL_HIDDEN __attribute__((visibility("hidden")))
#define CUGUARD_DETAIL_SHARED __attribute__((visibility("default")))
#else
#define CUGUARD_DETAIL_HIDDEN
#define CUGUARD_DETAIL_SHARED
#endif

// No #include may stand in such a region, or the program's own use of that header would be slow too.
#define CUGUARD_DETAIL_LEAST_WORK \
  _Pragma("GCC optimize(\"O0,omit-frame-pointer,stack-reuse=none,no-lifetime-dse\")")
#if !defined(__GNUC__) || defined(__NVCOMPILER)
#define CUGUARD_DETAIL_BEGIN_UNOPTIMISED
#define CUGUARD_DETAIL_END_UNOPTIMISED
#elif defined(__clang__)
#define CUGUARD_DETAIL_BEGIN_UNOPTIMISED _Pragma("clang optimize off")
#define CUGUARD_DETAIL_END_UNOPTIMISED _Pragma("clang optimize on")
#elif defined(__NVCC__) && defined(__CUDACC__)  // nvcc passes these on to g++, with a warning
#define CUGUARD_DETAIL_BEGIN_UNOPTIMISED                                                     \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1675") _Pragma("GCC push_options") \
      CUGUARD_DETAIL_LEAST_WORK
#define CUGUARD_DETAIL_END_UNOPTIMISED _Pragma("GCC pop_options") _Pragma("nv_diagnostic pop")
#else
#define CUGUARD_DETAIL_BEGIN_UNOPTIMISED _Pragma("GCC push_options") CUGUARD_DETAIL_LEAST_WORK
#define CUGUARD_DETAIL_END_UNOPTIMISED _Pragma("GCC pop_options")
#endif

// Where every file compiles the code that runs after a failure, it stays unoptimised: the optimiser is where
// compile time goes. A copy that is compiled once, and the command, are optimised like any other code.
#if (CUGUARD_DETAIL_WITH_DEFINITIONS && !defined(CUGUARD_DETAIL_OPTIMISE)) || \
    defined(CUGUARD_DETAIL_SECOND_COPY)
#define CUGUARD_DETAIL_BEGIN_COLD CUGUARD_DETAIL_BEGIN_UNOPTIMISED
#define CUGUARD_DETAIL_END_COLD CUGUARD_DETAIL_END_UNOPTIMISED
#else
#define CUGUARD_DETAIL_BEGIN_COLD
#define CUGUARD_DETAIL_END_COLD
#endif

// Members that the compiler declares by itself are optimised even in such a region, with every string
// inlined.
#define CUGUARD_DETAIL_COLD_MEMBERS(type) \
  type(const type&) = default;            \
  type(type&&) = default;                 \
  type& operator=(const type&) = default; \
  type& operator=(type&&) = default;      \
  ~type() = default
#define CUGUARD_DETAIL_COLD_RECORD(type) \
  type() = default;                      \
  CUGUARD_DETAIL_COLD_MEMBERS(type)

#if defined(__GNUC__)
#define CUGUARD_DETAIL_OUT_OF_LINE __attribute__((noinline))
#define CUGUARD_DETAIL_HOT __attribute__((always_inline))  // in cold code, for what a fast path calls
#else
#define CUGUARD_DETAIL_OUT_OF_LINE __declspec(noinline)
#define CUGUARD_DETAIL_HOT
#endif

#if defined(__CUDACC__)
#define CUGUARD_DETAIL_HOST_DEVICE __host__ __device__
#else
#define CUGUARD_DETAIL_HOST_DEVICE
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define CUGUARD_DETAIL_FORMAT(...) __attribute__((format(gnu_printf, __VA_ARGS__)))
#elif defined(__GNUC__)
#define CUGUARD_DETAIL_FORMAT(...) __attribute__((format(printf, __VA_ARGS__)))
#else
#define CUGUARD_DETAIL_FORMAT(...)
#endif
#define CUGUARD_DETAIL_PRINTF(format_at) CUGUARD_DETAIL_FORMAT(format_at, (format_at) + 1)
#define CUGUARD_DETAIL_VPRINTF(format_at) CUGUARD_DETAIL_FORMAT(format_at, 0)

// Marks a function that every file may call, and that the compile-once mode defines in one file.
#if !CUGUARD_DETAIL_WITH_DEFINITIONS
#define CUGUARD_DETAIL_API CUGUARD_DETAIL_HIDDEN
#else
#define CUGUARD_DETAIL_API CUGUARD_DETAIL_HIDDEN inline
#endif

// Functions whose body depends on a compiler flag live in a namespace named after the flags, so the
// linker cannot hand one file the body that was built for another.
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define CUGUARD_DETAIL_STREAM_MODE per_thread
#else
#define CUGUARD_DETAIL_STREAM_MODE legacy
#endif
#if defined(CUGUARD_DETAIL_SANITIZES)
#define CUGUARD_DETAIL_MODE_NAME sanitizing
#else
#define CUGUARD_DETAIL_MODE_NAME mode
#endif
#define CUGUARD_DETAIL_MODE                                                                            \
  CUGUARD_DETAIL_JOIN(CUGUARD_DETAIL_MODE_NAME, CUGUARD_DETAIL_STREAM_MODE, CUGUARD_DETAIL_EXCEPTIONS, \
                      CUGUARD_DETAIL_ON_ERROR)

#if CUGUARD_DETAIL_ON_ERROR == CUGUARD_DETAIL_ON_ERROR_IS_throw && !CUGUARD_DETAIL_EXCEPTIONS
#error "CUGUARD_ON_ERROR=throw needs exceptions, which this file is built without: use exit or abort"
#endif

// The linker merges whatever two binaries name alike, so each release has a namespace. Private code is cold,
// unless it stands between BEGIN_HOT and END_HOT.
// clang-format off
#define CUGUARD_DETAIL_BEGIN_PUBLIC namespace cuguard { inline namespace CUGUARD_DETAIL_RELEASE {
#define CUGUARD_DETAIL_END_PUBLIC } }
#define CUGUARD_DETAIL_BEGIN_HOT CUGUARD_DETAIL_BEGIN_PUBLIC namespace detail CUGUARD_DETAIL_HIDDEN {
#define CUGUARD_DETAIL_END_HOT } CUGUARD_DETAIL_END_PUBLIC
#define CUGUARD_DETAIL_BEGIN CUGUARD_DETAIL_BEGIN_COLD CUGUARD_DETAIL_BEGIN_HOT
#define CUGUARD_DETAIL_END CUGUARD_DETAIL_END_HOT CUGUARD_DETAIL_END_COLD
// clang-format on

CUGUARD_DETAIL_BEGIN_PUBLIC
/// Private, like `detail`, but not hidden, since public classes have members of these types.
namespace detail_types {}
namespace detail CUGUARD_DETAIL_HIDDEN {
using namespace detail_types;
}
CUGUARD_DETAIL_END_PUBLIC
