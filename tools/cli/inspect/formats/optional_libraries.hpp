// The calls into libarchive, libzstd and liblz4, which are opened when first needed, so that the command
// starts on a machine that lacks them. Few machines have their headers, so the calls are declared here.
// Where a header is installed, the compiler checks these declarations against it.
#pragma once

#include <dlfcn.h>
#include <sys/types.h>

#include <cstddef>
#include <cstdint>

#if __has_include(<archive.h>)
#include <archive.h>
#include <archive_entry.h>
#endif
#if __has_include(<zstd.h>)
#include <zstd.h>
#endif
#if __has_include(<lz4.h>)
#include <lz4.h>
#endif

struct archive;
struct archive_entry;

namespace cuguard::cli {

enum : int {
  libarchive_ok = 0,
  libarchive_end = 1,
  libarchive_warning = -20,
  libarchive_tar = 0x30000,
  libarchive_raw = 0x90000
};

struct optional_library {
  const char* file;
  const char* any_function;

  /// A packaged command links copies of its own, under other file names, and those come first.
  void* find(const char* name) const {
    if (void* const linked = ::dlsym(RTLD_DEFAULT, name)) return linked;
    void* const library = ::dlopen(file, RTLD_LAZY);
    return library ? ::dlsym(library, name) : nullptr;
  }
  bool is_present() const { return find(any_function) != nullptr; }
};

inline constexpr optional_library libarchive{"libarchive.so.13", "archive_read_new"};
inline constexpr optional_library libzstd{"libzstd.so.1", "ZSTD_decompress"};
inline constexpr optional_library liblz4{"liblz4.so.1", "LZ4_decompress_safe"};

template <class Function>
struct optional_function;

/// Called like the function itself, once its library is known to be present.
template <class Result, class... Parameters>
struct optional_function<Result(Parameters...)> {
  const optional_library* library;
  const char* name;

  /// An older release may lack a function, as libarchive 3.1 lacks the one for zstd. That gives a zero.
  Result operator()(Parameters... arguments) const {
    void* const address = library->find(name);
    return address ? reinterpret_cast<Result (*)(Parameters...)>(address)(arguments...) : Result{};
  }
};

}  // namespace cuguard::cli

#define CUGUARD_DETAIL_OPTIONAL(library, Result, name, parameters)              \
  extern "C" Result name parameters;                                            \
  namespace cuguard::cli {                                                      \
  inline constexpr optional_function<decltype(::name)> name{&(library), #name}; \
  }
CUGUARD_DETAIL_OPTIONAL(libarchive, archive*, archive_read_new, ())
CUGUARD_DETAIL_OPTIONAL(libarchive, int, archive_read_free, (archive*))
CUGUARD_DETAIL_OPTIONAL(libarchive, int, archive_read_support_filter_bzip2, (archive*))
CUGUARD_DETAIL_OPTIONAL(libarchive, int, archive_read_support_filter_gzip, (archive*))
CUGUARD_DETAIL_OPTIONAL(libarchive, int, archive_read_support_filter_xz, (archive*))
CUGUARD_DETAIL_OPTIONAL(libarchive, int, archive_read_support_filter_zstd, (archive*))
CUGUARD_DETAIL_OPTIONAL(libarchive, int, archive_read_support_format_raw, (archive*))
CUGUARD_DETAIL_OPTIONAL(libarchive, int, archive_read_support_format_tar, (archive*))
CUGUARD_DETAIL_OPTIONAL(libarchive, int, archive_read_support_format_zip_seekable, (archive*))
CUGUARD_DETAIL_OPTIONAL(libarchive, int, archive_read_support_format_zip_streamable, (archive*))
CUGUARD_DETAIL_OPTIONAL(libarchive, int, archive_read_set_seek_callback,
                        (archive*, std::int64_t (*)(archive*, void*, std::int64_t, int)))
CUGUARD_DETAIL_OPTIONAL(libarchive, int, archive_read_open,
                        (archive*, void*, int (*)(archive*, void*),
                         ssize_t (*)(archive*, void*, const void**), int (*)(archive*, void*)))
CUGUARD_DETAIL_OPTIONAL(libarchive, int, archive_read_next_header, (archive*, archive_entry**))
CUGUARD_DETAIL_OPTIONAL(libarchive, ssize_t, archive_read_data, (archive*, void*, std::size_t))
CUGUARD_DETAIL_OPTIONAL(libarchive, std::int64_t, archive_read_header_position, (archive*))
CUGUARD_DETAIL_OPTIONAL(libarchive, std::int64_t, archive_filter_bytes, (archive*, int))
CUGUARD_DETAIL_OPTIONAL(libarchive, int, archive_format, (archive*))
CUGUARD_DETAIL_OPTIONAL(libarchive, const char*, archive_error_string, (archive*))
CUGUARD_DETAIL_OPTIONAL(libarchive, const char*, archive_entry_pathname, (archive_entry*))
CUGUARD_DETAIL_OPTIONAL(libarchive, mode_t, archive_entry_filetype, (archive_entry*))
CUGUARD_DETAIL_OPTIONAL(libarchive, const char*, archive_entry_hardlink, (archive_entry*))
CUGUARD_DETAIL_OPTIONAL(libarchive, std::int64_t, archive_entry_size, (archive_entry*))
CUGUARD_DETAIL_OPTIONAL(libzstd, std::size_t, ZSTD_decompress, (void*, std::size_t, const void*, std::size_t))
CUGUARD_DETAIL_OPTIONAL(liblz4, int, LZ4_decompress_safe, (const char*, char*, int, int))
#undef CUGUARD_DETAIL_OPTIONAL
