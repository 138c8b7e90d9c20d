// Windows DLLs and programs. Their wrappers hold addresses for the preferred base, so nothing is relocated.
#include <algorithm>

#include "binary_file.hpp"

namespace cuguard::cli {
namespace {

const char* const pe_cut_short = "its PE headers lie past the end of the file, which is truncated or corrupt";

class pe_image {
 public:
  struct section {
    std::string name;  ///< cut to 8 bytes by the linker
    u64 address;
    byte_source bytes;
  };

  explicit pe_image(const byte_source& bytes) {
    constexpr u64 pe32_plus = 0x20B;
    constexpr u64 section_header_size = 40;
    const auto field = [&](u64 offset, std::size_t width) {
      return number_at(bytes, offset, width, pe_cut_short);
    };
    const u64 header = field(0x3C, 4);
    if (field(header, 4) != 0x4550)
      throw other_format("it starts as a Windows binary, but has no PE header",
                         "check that the file is whole", true);
    const u64 optional = header + 24;
    if (field(optional, 2) != pe32_plus) {
      throw other_format("it is a 32-bit Windows binary",
                         "inspect reads 64-bit binaries, as CUDA 10 and later build", false);
    }
    base_ = field(optional + 24, 8);
    imports_ = field(optional + 108, 4) >= 2 ? field(optional + 120, 4) : 0;
    const u64 table = optional + field(header + 20, 2);
    for (u64 i = 0, count = field(header + 6, 2); i < count; ++i) {
      const u64 at = table + i * section_header_size;
      const u64 stored = field(at + 16, 4);
      const u64 offset = field(at + 20, 4);
      if (stored == 0) continue;
      if (!bytes.holds(offset, stored)) {
        throw unreadable("a section lies past the end of the file, which is truncated or corrupt");
      }
      sections_.push_back({string_at(bytes, at, 8), base_ + field(at + 12, 4), bytes.slice(offset, stored)});
    }
    std::sort(sections_.begin(), sections_.end(),
              [](const auto& a, const auto& b) { return a.address < b.address; });
  }

  const section* find(const char* name) const {
    return find_in(sections_, [&](const section& each) { return each.name == name; });
  }

  byte_source bytes_at(u64 address) const {
    const auto after = std::partition_point(sections_.begin(), sections_.end(),
                                            [&](const section& each) { return each.address <= address; });
    if (after == sections_.begin()) return {};
    const section& home = *std::prev(after);
    return home.bytes.slice(address - home.address, home.bytes.size - (address - home.address));
  }

  bool pointer_at(u64 address, u64& pointer) const {
    return bytes_at(address).read(0, &pointer, sizeof pointer);
  }

  /// 12 if it imports cudart64_12.dll. Earlier releases add the minor version, as in cudart64_110.dll.
  int runtime_major() const {
    constexpr u64 descriptor_size = 20;
    constexpr u64 most_imports = 4096;
    const byte_source table = imports_ == 0 ? byte_source{} : bytes_at(base_ + imports_);
    std::uint32_t name = 0;
    for (u64 i = 0; i < most_imports && table.read(i * descriptor_size + 12, &name, sizeof name) && name != 0;
         ++i) {
      int major = 0;
      if (std::sscanf(string_at(bytes_at(base_ + name), 0, 32).c_str(), "cudart64_%2d", &major) == 1)
        return major;
    }
    return 0;
  }

 private:
  std::vector<section> sections_;
  u64 base_ = 0;
  u64 imports_ = 0;
};

}  // namespace

void read_pe_code(const byte_source& bytes, found_code& found) {
  const pe_image image(bytes);
  found.is_linked = true;
  const pe_image::section* const home = image.find(".nvFatBi");
  if (!home) return;
  const pe_image::section* const parts = image.find("__nv_rel");
  std::vector<u64> wrappers;
  scan_wrappers(home->bytes, home->address, true, wrappers);
  add_registered_code(
      space_of(image), wrappers,
      [&](u64 container) { return parts && container - parts->address < parts->bytes.size; }, found);
  found.file.runtime_major = image.runtime_major();
}

}  // namespace cuguard::cli
