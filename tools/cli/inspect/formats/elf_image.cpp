#include "elf_image.hpp"

#include <algorithm>
#include <cstdio>

#include "elf_links.hpp"

namespace cuguard::cli {
namespace {

using detail::elf_section;

/// The relocation types that store the load address plus an addend, and a symbol's address plus one.
std::pair<u64, u64> pointer_relocations(u64 machine) {
  if (machine == EM_X86_64) return {R_X86_64_RELATIVE, R_X86_64_64};
  if (machine == EM_AARCH64) return {R_AARCH64_RELATIVE, R_AARCH64_ABS64};
  if (machine == EM_PPC64) return {R_PPC64_RELATIVE, R_PPC64_ADDR64};
  throw unreadable("it is for a processor other than x86-64, AArch64 and POWER");
}

}  // namespace

elf_image::elf_image(const byte_source& bytes) : budget_(2 * bytes.size) {
  const char* const problem = detail::open_elf(bytes, elf_);
  const bool lost_sections = elf_.bytes.size != 0 && !is_object() && number_at(bytes, 40, 8, "") == 0;
  if (problem && !lost_sections) throw unreadable(problem);
  if (!is_object()) read_segments();
  if (!lost_sections) {
    read_sections();
  } else if (loaded_.empty()) {
    throw unreadable("it has neither a section table nor segments");
  } else {
    for (const auto& [address, part] : loaded_) {
      if ((part.p_flags & PF_W) != 0 || is_fixed_program()) find_wrappers(address, part.p_filesz, false);
    }
  }
  std::sort(wrappers_.begin(), wrappers_.end());
  wrappers_.erase(std::unique(wrappers_.begin(), wrappers_.end()), wrappers_.end());
  if (wrappers_.empty()) return;

  if (dynamic_.p_filesz != 0) read_dynamic();
  elf_section section;
  elf_section patched;
  for (u64 i = 0; is_object() && read_section(elf_, i, section); ++i) {
    if (section.type != SHT_RELA || !read_section(elf_, section.info, patched)) continue;
    if (std::strcmp(patched.name, ".nvFatBinSegment") != 0) continue;
    relocate(section_bytes(i), section_bytes(section.link), patched.offset);
  }
  if (lost_sections) {
    // The signature also turns up in code that reads fatbins, and only a wrapper points at a container.
    const auto is_chance = [&](u64 wrapper) {
      u64 container = 0;
      std::uint32_t magic = 0;
      return !pointer_at(wrapper + 8, container) || !bytes_at(container).read(0, &magic, sizeof magic) ||
             magic != detail::fatbin_magic;
    };
    remove_where(wrappers_, is_chance);
  }
}

void elf_image::read_segments() {
  const char* const cut_short =
      "its segment table lies past the end of the file, which is truncated or corrupt";
  const u64 size = number_at(elf_.bytes, 56, 2, cut_short) * sizeof(Elf64_Phdr);
  const byte_source table = elf_.bytes.slice(number_at(elf_.bytes, 32, 8, cut_short), size);
  if (table.size != size) throw unreadable(cut_short);
  for_each_record<Elf64_Phdr>(table, [&](u64, const Elf64_Phdr& part) {
    if (part.p_type == PT_DYNAMIC) dynamic_ = part;
    if (part.p_type != PT_LOAD || part.p_filesz == 0) return;
    if (!has_sections() && !elf_.bytes.holds(part.p_offset, part.p_filesz)) {
      throw unreadable("a segment lies past the end of the file, which is truncated or corrupt");
    }
    loaded_[part.p_vaddr] = part;
  });
}

void elf_image::read_sections() {
  elf_section section;
  bool registers_at_link = false;
  for (u64 i = 0; i < elf_.sections; ++i) {
    if (!read_section(elf_, i, section)) throw unreadable("its section table is corrupt");
    // A file of debug information keeps the names of the sections, and none of their contents.
    if (section.type == SHT_NOBITS || section.type == SHT_NULL || section.size == 0) continue;
    if (!elf_.bytes.holds(section.offset, section.size)) {
      throw unreadable("a section lies past the end of the file, which is truncated or corrupt");
    }
    if (section.type == SHT_SYMTAB_SHNDX) large_indices_ = section_bytes(i);
    const u64 address = is_object() ? section.offset : section.address;
    if (std::strcmp(section.name, "__nv_relfatbin") == 0) relocatable_[address] = section.size;
    if (std::strcmp(section.name, ".nvFatBinSegment") == 0) find_wrappers(address, section.size, true);
    if (starts_with(section.name, ".gnu.lto_.symtab"))
      registers_at_link = contains(text_at(section_bytes(i), 0, section.size), "__cudaRegister");
  }
  if (registers_at_link && wrappers_.empty()) {
    throw other_format("it was compiled with -flto, so its GPU code cannot be judged before it is linked",
                       "inspect the program or library that it is linked into, or add -ffat-lto-objects",
                       true);
  }
}

void elf_image::find_wrappers(u64 start, u64 size, bool packed) {
  const u64 skip = packed ? 0 : std::min(size, -start % 8);
  const byte_source bytes = bytes_at(start).slice(skip, size - skip);
  if (!bytes.fetch || bytes.size > budget_) throw unreadable("its fatbin wrappers lie outside its segments");
  budget_ -= bytes.size;
  scan_wrappers(bytes, start + skip, packed, wrappers_);
}

std::vector<std::pair<u64, u64>> elf_image::dynamic_entries() const {
  constexpr std::size_t most_entries = 4096;
  const byte_source table = elf_.bytes.slice(dynamic_.p_offset, dynamic_.p_filesz);
  std::vector<std::pair<u64, u64>> entries;
  u64 entry[2];
  while (entries.size() < most_entries && table.read(entries.size() * sizeof entry, entry, sizeof entry)) {
    entries.emplace_back(entry[0], entry[1]);
    if (entry[0] == 0) break;
  }
  return entries;
}

/// Packed relocations (RELR) need no reading: they leave the address in place, as a fixed link does.
void elf_image::read_dynamic() {
  const char* const corrupt = "its dynamic section is corrupt";
  const auto entries = dynamic_entries();
  if (entries.empty() || entries.back().first != 0) throw unreadable(corrupt);
  std::map<u64, u64> values(entries.begin(), entries.end());
  const byte_source relocations = bytes_at(values[DT_RELA]).slice(0, values[DT_RELASZ]);
  if (relocations.size != values[DT_RELASZ]) throw unreadable(corrupt);
  relocate(relocations, bytes_at(values[DT_SYMTAB]), 0);
}

void elf_image::relocate(const byte_source& relocations, const byte_source& symbols, u64 base) {
  if (relocations.size > budget_) throw unreadable("its relocation tables overlap");
  budget_ -= relocations.size;
  const auto types = pointer_relocations(elf_.machine);
  const u64 first = wrappers_.front() + 8;
  const u64 span = wrappers_.back() - wrappers_.front();
  for_each_record<Elf64_Rela>(relocations, [&](u64, const Elf64_Rela& entry) {
    const u64 place = base + entry.r_offset;
    if (place - first > span || !std::binary_search(wrappers_.begin(), wrappers_.end(), place - 8)) return;
    const u64 type = ELF64_R_TYPE(entry.r_info);
    const auto addend = static_cast<u64>(entry.r_addend);
    if (type == types.first) relocated_[place] = addend;
    if (type == types.second) relocated_[place] = symbol_address(symbols, ELF64_R_SYM(entry.r_info)) + addend;
  });
}

u64 elf_image::symbol_address(const byte_source& symbols, u64 index) const {
  const char* const corrupt = "its symbol table is corrupt";
  u64 home = number_at(symbols, index * sizeof(Elf64_Sym) + 6, 2, corrupt);
  const u64 value = number_at(symbols, index * sizeof(Elf64_Sym) + 8, 8, corrupt);
  if (home == 0) throw unreadable("a fatbin wrapper points into another file");
  if (!is_object()) return value;
  if (home == SHN_XINDEX) home = number_at(large_indices_, index * 4, 4, corrupt);
  elf_section section;
  if (!read_section(elf_, home, section)) throw unreadable(corrupt);
  return section.offset + value;
}

byte_source elf_image::section_bytes(u64 index) const {
  elf_section section;
  return read_section(elf_, index, section) ? elf_.bytes.slice(section.offset, section.size) : byte_source{};
}

byte_source elf_image::bytes_at(u64 address) const {
  if (is_object()) return elf_.bytes.slice(address, elf_.bytes.size - address);
  const auto after = loaded_.upper_bound(address);
  if (after == loaded_.begin()) return {};
  const Elf64_Phdr& part = std::prev(after)->second;
  const u64 into = address - part.p_vaddr;
  return elf_.bytes.slice(part.p_offset, part.p_filesz).slice(into, part.p_filesz - into);
}

bool elf_image::pointer_at(u64 address, u64& pointer) const {
  if (!bytes_at(address).read(0, &pointer, sizeof pointer)) return false;
  if (const auto relocation = relocated_.find(address); relocation != relocated_.end())
    pointer = relocation->second;
  return true;
}

bool elf_image::is_relocatable(u64 container) const {
  const auto after = relocatable_.upper_bound(container);
  return after != relocatable_.begin() && container - std::prev(after)->first < std::prev(after)->second;
}

void read_elf_code(const byte_source& bytes, found_code& found) {
  const elf_image image(bytes);
  const auto is_part = [&](u64 container) {
    return !image.has_sections() || image.is_relocatable(container);
  };
  add_registered_code(space_of(image), image.wrappers(), is_part, found);
  found.is_linked = found.is_linked || !image.is_object();
  found.parts_are_certain = found.parts_are_certain && image.has_sections();
  found.file.linking = read_links(image);
  for (const std::string& name : found.file.linking.needed) {
    int major = 0;
    if (std::sscanf(name.c_str(), "libcudart.so.%2d", &major) == 1) found.file.runtime_major = major;
  }
}

}  // namespace cuguard::cli
