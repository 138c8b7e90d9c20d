// The GPU code of a file as it is read, before device links and their objects are put together.
#pragma once

#include <elf.h>

#include <algorithm>
#include <cuguard/detail/binary/registered_code.hpp>
#include <deque>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/words.hpp"

namespace cuguard::cli {

using detail::byte_source;
using detail::gpu_module;
using detail::u64;

/// A binary that is truncated or corrupt. The text is a clause, such as "it ends inside its ELF header".
struct unreadable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A fault of an archive itself, after which none of its later members can be read.
struct broken_archive : unreadable {
  using unreadable::unreadable;
};

/// A file of a kind that inspect does not read.
struct other_format : unreadable {
  other_format(const std::string& cause, const char* fix, bool may_hold_code)
      : unreadable(cause), hint(fix), may_hold_gpu_code(may_hold_code) {}
  const char* hint;
  bool may_hold_gpu_code;
};

/// What the dynamic loader reads from a program or shared library.
struct link_facts {
  u64 machine = 0;
  bool is_program = false;
  bool skips_default_paths = false;
  std::string soname;
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
  std::vector<std::string> needed;
};

struct CUGUARD_DETAIL_HIDDEN file_code {
  detail::list<gpu_module> modules;
  bool awaits_link = false;  ///< holds relocatable code and no device link
  bool is_bare = false;      ///< a cubin or PTX file, which a program picks for the GPU and loads itself
  int runtime_major = 0;     ///< of the shared CUDA runtime that the file asks for, if any
  link_facts linking;
};

struct CUGUARD_DETAIL_HIDDEN found_code {
  std::deque<gpu_module> whole;   ///< files compiled without -rdc; these stay in place as more are added
  std::deque<gpu_module> links;   ///< what the device linker wrote
  std::deque<gpu_module> parts;   ///< files compiled with -rdc or -dlto
  bool is_linked = false;         ///< an executable or a shared library
  bool parts_are_certain = true;  ///< false where whole files may be among the parts
  file_code file;                 ///< so far without modules
};

/// The little-endian number at `offset`. Throws `unreadable` with `problem` if it is not there.
u64 number_at(const byte_source& bytes, u64 offset, std::size_t width, const char* problem);

/// `most` bytes from `offset`, or as many as there are.
std::string text_at(const byte_source& bytes, u64 offset, u64 most);

/// The same, up to the first zero byte.
std::string string_at(const byte_source& bytes, u64 offset, u64 most);

/// Calls `visit(offset, record)` for each record of a table, which is read in large pieces.
template <class Record, class Visit>
void for_each_record(const byte_source& table, Visit visit) {
  const u64 total = table.size / sizeof(Record);
  std::vector<Record> piece(std::min<u64>(total, 4096));
  for (u64 first = 0; first < total; first += piece.size()) {
    piece.resize(std::min<u64>(piece.size(), total - first));
    if (!table.read(first * sizeof(Record), piece.data(), piece.size() * sizeof(Record)))
      throw unreadable("reading it failed part of the way");
    for (std::size_t i = 0; i < piece.size(); ++i) visit((first + i) * sizeof(Record), piece[i]);
  }
}

/// `image` has the two members that an address space is made of.
template <class Image>
detail::address_space space_of(const Image& image) {
  return {
      &image, [](const void* self, u64 at) { return static_cast<const Image*>(self)->bytes_at(at); },
      [](const void* self, u64 at, u64& to) { return static_cast<const Image*>(self)->pointer_at(at, to); }};
}

/// Adds the address of each wrapper in `bytes`, which lie at `address`. `packed` says that they are the
/// wrappers' own section, where only padding may lie between them.
void scan_wrappers(const byte_source& bytes, u64 address, bool packed, std::vector<u64>& wrappers);

/// Reads the module behind each wrapper. `is_part` tells by its address whether a container is relocatable.
void add_registered_code(const detail::address_space& space, const std::vector<u64>& wrappers,
                         const std::function<bool(u64)>& is_part, found_code& found);

struct CUGUARD_DETAIL_HIDDEN stored_module {
  gpu_module* code;
  byte_source container;
};

/// Finds the modules without kernels that would change a verdict, and decompresses only what that takes.
void mark_kernel_free(const std::vector<stored_module>& modules);

/// Reads the container at the start of `bytes`, and throws if it is broken.
gpu_module read_module(const byte_source& bytes);

/// Makes one module of a device link and its objects, as the runtime does, and drops the link stubs.
file_code assemble(found_code found);

}  // namespace cuguard::cli
