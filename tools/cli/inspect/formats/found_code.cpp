#include "found_code.hpp"

#include <algorithm>
#include <map>

namespace cuguard::cli {
namespace {

using detail::image_kind;
using detail::target;

/// LTO code never runs itself: it stands for the SASS that the links made of it.
void lend_linked_code(const std::deque<gpu_module>& links, std::deque<gpu_module>& parts) {
  constexpr std::size_t most_targets = 256;  // only a corrupt file has more
  detail::list<target> linked;
  for (const gpu_module& link : links) {
    for (const target& image : link.images) {
      if (linked.size() < most_targets) insert_target(linked, image);
    }
  }
  for (gpu_module& part : parts) {
    if (!any_of(part.images, [](const target& image) { return image.kind == image_kind::lto; })) continue;
    for (const target& image : linked) part.images.push_back(image);
  }
}

}  // namespace

u64 number_at(const byte_source& bytes, u64 offset, std::size_t width, const char* problem) {
  unsigned char raw[8];
  if (!bytes.read(offset, raw, width)) throw unreadable(problem);
  return detail::little_endian(raw, width);
}

std::string text_at(const byte_source& bytes, u64 offset, u64 most) {
  std::string text(offset < bytes.size ? std::min(most, bytes.size - offset) : 0, '\0');
  if (!bytes.read(offset, text.data(), text.size())) text.clear();
  return text;
}

std::string string_at(const byte_source& bytes, u64 offset, u64 most) {
  constexpr u64 step = 128;
  std::string text;
  while (text.size() < most) {
    const std::string piece = text_at(bytes, offset + text.size(), std::min<u64>(step, most - text.size()));
    const std::size_t length = std::min(piece.find('\0'), piece.size());
    text.append(piece, 0, length);
    if (length < step) break;
  }
  return text;
}

void scan_wrappers(const byte_source& bytes, u64 address, bool packed, std::vector<u64>& wrappers) {
  u64 next = 0;
  const std::size_t before = wrappers.size();
  for_each_record<u64>(bytes, [&](u64 at, u64 word) {
    if (at < next) return;
    if (detail::starts_wrapper(word)) {
      wrappers.push_back(address + at);
      next = at + detail::fatbin_wrapper_size;
    } else if (packed && word != 0) {
      throw unreadable("a fatbin wrapper is corrupt");
    }
  });
  if (packed && wrappers.size() == before) throw unreadable("its fatbin wrappers are blank");
}

void add_registered_code(const detail::address_space& space, const std::vector<u64>& wrappers,
                         const std::function<bool(u64)>& is_part, found_code& found) {
  // The wrappers are read first and the containers in order, so that the file is read once, front to back.
  std::map<u64, detail::wrapper> by_container;
  for (const u64 address : wrappers) {
    detail::wrapper entry;
    if (const char* problem = read_wrapper(space, address, entry)) throw unreadable(problem);
    if (entry.container != 0) by_container[entry.container] = entry;
  }
  if (by_container.empty() && !wrappers.empty()) throw unreadable("its fatbin wrappers are blank");
  std::vector<stored_module> whole;
  u64 end = 0;
  for (const auto& [container, entry] : by_container) {
    if (container < end) throw unreadable("two of its fatbins overlap");
    const byte_source bytes = space.bytes_at(space.holder, container);
    auto& kind = entry.is_link ? found.links : is_part(container) ? found.parts : found.whole;
    gpu_module& code = kind.emplace_back(read_module(bytes));
    end = container + code.bytes;
    if (&kind == &found.whole) whole.push_back({&code, bytes});
  }
  mark_kernel_free(whole);
}

gpu_module read_module(const byte_source& bytes) {
  gpu_module code;
  if (const char* problem = read_container(bytes, code)) throw unreadable(problem);
  return code;
}

file_code assemble(found_code found) {
  auto& links = found.links;
  const auto has_kernels = [](const gpu_module& link) { return !link.kernel_free; };
  if (found.parts.empty() && found.is_linked) {
    links.clear();  // the stub that nvcc adds to every link
  } else if (links.size() > 1) {
    // One is kept even if none has a kernel, for it shows that the objects have none either.
    const auto rest = std::partition(links.begin(), links.end(), has_kernels);
    links.erase(std::max(rest, links.begin() + 1), links.end());
  }

  file_code file = std::move(found.file);
  file.awaits_link = !found.is_linked && links.empty() && !found.parts.empty();
  for (gpu_module& code : found.whole) file.modules.push_back(std::move(code));
  if (found.parts.empty()) {
    for (gpu_module& link : links) file.modules.push_back(std::move(link));
  } else if (links.size() == 1 && found.parts_are_certain) {
    for (const gpu_module& part : found.parts) add_part(links.front(), part);
    file.modules.push_back(std::move(links.front()));
  } else {
    // A link's list of objects is filled in as the program starts, so the file does not say which object
    // went into which link. Judging each object alone cannot blame one link for another's.
    lend_linked_code(links, found.parts);
    for (gpu_module& part : found.parts) file.modules.push_back(std::move(part));
  }
  return file;
}

}  // namespace cuguard::cli
