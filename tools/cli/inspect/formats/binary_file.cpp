#include "binary_file.hpp"

#include <string_view>

#include "elf_image.hpp"

namespace cuguard::cli {
namespace {

using namespace std::string_view_literals;

constexpr auto elf_signature = "\177ELF"sv;
constexpr auto fatbin_signature = "\x50\xED\x55\xBA"sv;
constexpr const char* what_is_read =
    "name an executable, a library, an object, a wheel, an archive or a folder";

struct known_format {
  std::string_view signature;
  const char* cause;
  const char* hint;
};

constexpr known_format other_formats[] = {
    {"\xED\xAB\xEE\xDB", "it is an RPM package", "unpack it, and inspect the folder"},
    {"\x64\x86", "it is a Windows object", "inspect the DLL or program that it is linked into"},
    {"\xCF\xFA\xED\xFE", "it is a macOS binary", "inspect reads binaries for Linux and Windows"},
    {"\177ELF\1", "it is a 32-bit ELF file", "inspect reads 64-bit binaries, as CUDA 10 and later build"},
    {"\177ELF\2\2", "it is a big-endian ELF file", "inspect reads x86-64 and AArch64 binaries"},
    {"BC\xC0\xDE", "it is LLVM bitcode, as -flto writes",
     "inspect the program or library that it is linked into"},
};

bool is_static_archive(std::string_view head) { return starts_with_any(head, {"!<arch>\n", "!<thin>\n"}); }

/// Text and data can start with "MZ" too, but do not go on to say where a PE header is.
bool is_pe(std::string_view head) {
  return starts_with(head, "MZ") && head.size() >= 64 && head.substr(62, 2) == "\0\0"sv;
}

/// Throws for a file that may well hold GPU code, in a form that we do not read.
void refuse_other_binaries(std::string_view head) {
  for (const known_format& format : other_formats) {
    if (starts_with(head, format.signature)) throw other_format(format.cause, format.hint, true);
  }
}

[[noreturn]] void refuse_non_binary(std::string_view head) {
  if (head.empty()) throw placeholder("it is empty");
  if (head.size() < elf_signature.size() || starts_with("!<arch>\n", head) ||
      starts_with("!<thin>\n", head) || (starts_with(head, "MZ") && head.size() < 64)) {
    throw placeholder("it is too short to be a binary, so it may be truncated");
  }
  if (head.substr(0, 64).find_first_not_of('\0') == head.npos) {
    throw placeholder("it has zeros where a binary's header belongs");
  }
  if (starts_with(head, "version https://git-lfs")) {
    throw placeholder("it is a Git LFS pointer", "fetch the file itself with git lfs pull");
  }
  if (starts_with(head, "#!")) throw other_format("it is a script", "name the binary that it starts", false);
  if (contains_any(head, {"GROUP", "INPUT"}) && contains(head, ".so") && head.find('\0') == head.npos)
    throw other_format("it is text, perhaps a linker script", "name the library in it", false);
  throw other_format("it is not an ELF binary, a Windows binary, an archive or GPU code", what_is_read,
                     false);
}

void read_fatbins(const byte_source& bytes, found_code& found) {
  std::vector<stored_module> modules;
  for (u64 at = 0; at < bytes.size;) {
    unsigned char first = 0;
    if (bytes.read(at, &first, 1) && first == 0) {
      ++at;
    } else {
      const byte_source container = bytes.slice(at, bytes.size - at);
      modules.push_back({&found.whole.emplace_back(read_module(container)), container});
      at += found.whole.back().bytes;
    }
  }
  mark_kernel_free(modules);
}

void read_archive(const byte_source& bytes, const member_opener& open_member, found_code& found) {
  bool has_elf = false;
  std::optional<other_format> refusal;
  for_each_member(bytes, open_member, [&](const byte_source& member) {
    const std::string head = head_of(member);
    try {
      refuse_other_binaries(head);
      if (is_cubin(head))
        throw other_format("it is a bare cubin", "take it out with ar x, and inspect it", true);
    } catch (const other_format& format) {
      const std::string held = std::string(format.what()).substr("it is "sv.size());
      if (!refusal) refusal.emplace("it is an archive that holds " + held, format.hint, true);
      return;
    }
    if (!starts_with(head, elf_signature)) return;  // an index, or data such as Rust's
    has_elf = true;
    read_elf_code(member, found);
  });
  if (refusal && !has_elf) throw other_format(*refusal);
}

}  // namespace

std::string head_of(const byte_source& bytes) {
  std::string head = text_at(bytes, 0, head_size);
  if (head.empty() && bytes.size != 0) throw unreadable("reading it failed");
  return head;
}

void expect_binary(std::string_view head) {
  refuse_other_binaries(head);
  const bool is_read = is_static_archive(head) || starts_with(head, fatbin_signature) ||
                       starts_with(head, elf_signature) || is_pe(head) || is_ptx(head);
  if (!is_read) refuse_non_binary(head.substr(0, 1024));
}

file_code read_code(const byte_source& bytes, const member_opener& open_member) {
  const std::string head = head_of(bytes);
  expect_binary(head);
  found_code found;
  if (is_static_archive(head)) {
    read_archive(bytes, open_member, found);
  } else if (starts_with(head, fatbin_signature)) {
    read_fatbins(bytes, found);
  } else if (is_pe(head)) {
    read_pe_code(bytes, found);
  } else if (starts_with(head, elf_signature) && !is_cubin(head)) {
    read_elf_code(bytes, found);
  } else {
    found.whole.push_back(is_cubin(head) ? read_cubin(bytes) : read_ptx(bytes));
    found.file.is_bare = true;
  }
  return assemble(std::move(found));
}

}  // namespace cuguard::cli
