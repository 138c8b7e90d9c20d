// An ELF file as the linker or the loader would lay it out, worked out without running either.
#pragma once

#include <map>

#include "found_code.hpp"

namespace cuguard::cli {

/// In an object, whose sections have no addresses yet, a file offset serves as the address.
class CUGUARD_DETAIL_HIDDEN elf_image {
 public:
  /// Throws `unreadable`.
  explicit elf_image(const byte_source& bytes);

  bool is_object() const { return elf_.type == ET_REL; }
  bool is_fixed_program() const { return elf_.type == ET_EXEC; }
  bool has_sections() const { return elf_.sections != 0; }
  /// The addresses of the fatbin wrappers, in order.
  const std::vector<u64>& wrappers() const { return wrappers_; }
  /// Whether the container at this address was compiled with -rdc or -dlto.
  bool is_relocatable(u64 container) const;
  u64 machine() const { return elf_.machine; }
  /// The tags and values of the dynamic section, with the zero tag that ends it unless it is cut short.
  std::vector<std::pair<u64, u64>> dynamic_entries() const;
  /// From `address` to the end of its segment.
  byte_source bytes_at(u64 address) const;
  bool pointer_at(u64 address, u64& pointer) const;

 private:
  void read_segments();
  void read_sections();
  void find_wrappers(u64 start, u64 size, bool packed);
  void read_dynamic();
  void relocate(const byte_source& relocations, const byte_source& symbols, u64 base);
  u64 symbol_address(const byte_source& symbols, u64 index) const;
  byte_source section_bytes(u64 index) const;

  detail::elf_file elf_;
  std::map<u64, Elf64_Phdr> loaded_;  ///< by address
  std::map<u64, u64> relocatable_;    ///< the start and size of each __nv_relfatbin
  std::map<u64, u64> relocated_;      ///< the container pointers that a relocation sets
  std::vector<u64> wrappers_;
  Elf64_Phdr dynamic_{};
  byte_source large_indices_;  ///< the sections of symbols, in an object with over 65,279 sections
  u64 budget_ = 0;  ///< of bytes left to scan, so that tables made to overlap cannot make the work quadratic
};

/// Adds the GPU code of an executable, a shared library or an object.
void read_elf_code(const byte_source& bytes, found_code& found);

}  // namespace cuguard::cli
