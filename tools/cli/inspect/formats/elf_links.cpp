#include "elf_links.hpp"

namespace cuguard::cli {
namespace {

constexpr u64 flag_position_independent_program = 0x8000000;  // DF_1_PIE, which an old <elf.h> lacks
constexpr u64 longest_search_path = u64{64} << 10;

/// A table that is held in memory, and reads as zeros past its end.
struct loaded_table {
  std::string bytes;

  u64 number(u64 at, std::size_t width) const {
    u64 value = 0;
    return detail::memory_source(bytes.data(), bytes.size()).read(at, &value, width) ? value : 0;
  }
  std::string name(u64 at) const {
    return string_at(detail::memory_source(bytes.data(), bytes.size()), at, 4096);
  }
};

/// The library behind each version number that the symbols use.
std::map<u64, std::string> libraries_by_version(const loaded_table& needs, const loaded_table& names) {
  std::map<u64, std::string> libraries;
  u64 records_left = needs.bytes.size() / 16;
  for (u64 file = 0, next_file = 1; next_file != 0 && records_left != 0; file += next_file) {
    u64 version = file + needs.number(file + 8, 4);
    for (u64 next = 1; next != 0 && records_left != 0; version += next, --records_left) {
      libraries[needs.number(version + 6, 2)] = names.name(needs.number(file + 4, 4));
      next = needs.number(version + 12, 4);
    }
    next_file = needs.number(file + 12, 4);
  }
  return libraries;
}

}  // namespace

link_facts read_links(const elf_image& image) {
  link_facts links;
  links.machine = image.machine();
  links.is_program = image.is_fixed_program();
  const auto entries = image.dynamic_entries();
  byte_source strings;
  for (const auto& [tag, value] : entries) {
    if (tag == DT_STRTAB) strings = image.bytes_at(value);
  }
  for (const auto& [tag, value] : entries) {
    if (tag == DT_NEEDED) links.needed.push_back(string_at(strings, value, 4096));
    if (tag == DT_SONAME) links.soname = string_at(strings, value, 4096);
    if (tag == DT_RPATH && !links.rpath) links.rpath = string_at(strings, value, longest_search_path);
    if (tag == DT_RUNPATH && !links.runpath) links.runpath = string_at(strings, value, longest_search_path);
    if (tag != DT_FLAGS_1) continue;
    links.skips_default_paths = (value & DF_1_NODEFLIB) != 0;
    links.is_program = links.is_program || (value & flag_position_independent_program) != 0;
  }
  return links;
}

symbol_facts read_symbols(const byte_source& bytes) {
  detail::elf_file elf;
  if (open_elf(bytes, elf)) return {};
  std::map<u64, loaded_table> tables;
  loaded_table names;
  detail::elf_section section;
  for (u64 i = 0; read_section(elf, i, section); ++i) {
    const bool is_wanted =
        section.type == SHT_DYNSYM || section.type == SHT_GNU_verneed || section.type == SHT_GNU_versym;
    if (!is_wanted || tables.count(section.type) != 0) continue;
    tables[section.type].bytes = text_at(bytes, section.offset, section.size);
    if (section.type == SHT_DYNSYM && read_section(elf, section.link, section)) {
      names.bytes = text_at(bytes, section.offset, section.size);
    }
  }

  constexpr u64 entry_size = sizeof(Elf64_Sym);
  const loaded_table& symbols = tables[SHT_DYNSYM];
  std::map<u64, std::string> libraries = libraries_by_version(tables[SHT_GNU_verneed], names);
  symbol_facts facts;
  facts.known = !symbols.bytes.empty() && !names.bytes.empty();
  for (u64 i = 1; i < symbols.bytes.size() / entry_size; ++i) {
    std::string name = names.name(symbols.number(i * entry_size, 4));
    if (symbols.number(i * entry_size + 6, 2) != 0) {
      facts.exports.insert(std::move(name));
    } else if (symbols.number(i * entry_size + 4, 1) >> 4 == STB_GLOBAL) {
      facts.imports.push_back({std::move(name), libraries[tables[SHT_GNU_versym].number(i * 2, 2) & 0x7FFF]});
    }
  }
  return facts;
}

}  // namespace cuguard::cli
