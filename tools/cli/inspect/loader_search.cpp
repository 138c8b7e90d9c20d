#include "loader_search.hpp"

#include <cstdlib>

#include "cli/words.hpp"

namespace cuguard::cli {
namespace {

std::string processor_name(u64 machine) {
  return machine == EM_AARCH64 ? "aarch64" : machine == EM_PPC64 ? "powerpc64le" : "x86_64";
}

void substitute(std::string& text, const std::string& token, const std::string& value) {
  for (const std::string& spelling : {"${" + token + "}", "$" + token}) {
    for (std::size_t at = 0; (at = text.find(spelling, at)) != text.npos; at += value.size()) {
      text.replace(at, spelling.size(), value);
    }
  }
}

/// The folders of a search path, in which an empty entry is the current folder.
std::vector<std::string> folders_in(const std::string& list, const loaded_library& owner) {
  const link_facts& linking = owner.file->code.linking;
  std::error_code error;
  // The kernel gives the loader a program's real path, and a library keeps the one that it was found by.
  const std::filesystem::path file = linking.is_program ? std::filesystem::canonical(owner.path, error)
                                                        : std::filesystem::absolute(owner.path, error);
  std::vector<std::string> folders;
  for (std::size_t start = 0, end = 0; !list.empty() && start <= list.size(); start = end + 1) {
    end = std::min(list.find(':', start), list.size());
    std::string folder = end == start ? "." : list.substr(start, end - start);
    substitute(folder, "PLATFORM", processor_name(linking.machine));
    // Distributions disagree on $LIB, so each meaning is tried.
    for (const std::string& meaning : {"lib/" + processor_name(linking.machine) + "-linux-gnu",
                                       std::string("lib64"), std::string("lib")}) {
      std::string expanded = folder;
      substitute(expanded, "LIB", meaning);
      substitute(expanded, "ORIGIN", file.parent_path());
      if (folders.empty() || folders.back() != expanded) folders.push_back(expanded);
    }
  }
  return folders;
}

/// Without the "lib/../" that $ORIGIN leaves, where that is the same file.
std::string tidied(const std::string& path) {
  const std::string plain = std::filesystem::path(path).lexically_normal();
  return plain == path || identity_of(plain) == identity_of(path) ? plain : path;
}

}  // namespace

std::multimap<std::string, std::string> read_loader_cache(const byte_source& bytes) {
  constexpr u64 header_size = 48;
  struct entry {
    std::uint32_t flags, name, path, rest[3];
  };
  const std::string text = text_at(bytes, 0, bytes.size);
  const std::size_t start = std::min(text.find("glibc-ld.so.cache1.1"), text.size());
  const byte_source cache = detail::memory_source(text.data() + start, text.size() - start);
  std::multimap<std::string, std::string> paths;
  std::uint32_t count = 0;
  if (!cache.read(20, &count, sizeof count)) return paths;
  for_each_record<entry>(cache.slice(header_size, count * sizeof(entry)), [&](u64, const entry& each) {
    paths.emplace(string_at(cache, each.name, 4096), string_at(cache, each.path, 4096));
  });
  return paths;
}

loader_settings loader_settings::of_this_process() {
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return std::string(value ? value : "");
  };
  loader_settings settings{variable("LD_LIBRARY_PATH"), variable("LD_PRELOAD"), {}};
  std::replace(settings.library_path.begin(), settings.library_path.end(), ';', ':');
  try {
    with_bytes_of("/etc/ld.so.cache",
                  [&](const byte_source& bytes) { settings.cache = read_loader_cache(bytes); });
  } catch (const unreadable&) {
    settings.cache.clear();  // the loader does without it too
  }
  return settings;
}

void loader_search::remember(const std::string& path, const link_facts& linking) {
  if (const std::optional<file_identity> identity = identity_of(path)) {
    library_file& file = files_[*identity];
    file.identity = *identity;
    file.code.linking = linking;
  }
}

const library_file* loader_search::open(const std::string& path) {
  const auto [place, is_new_path] = by_path_.try_emplace(path, nullptr);
  const std::optional<file_identity> identity = is_new_path ? identity_of(path) : std::nullopt;
  if (!identity) return place->second;
  const auto [file, is_new_file] = files_.try_emplace(*identity, library_file{*identity, {}, {}});
  try {
    if (is_new_file) file->second.code = read_file(path);
  } catch (const other_format&) {
    files_.erase(file);
    return nullptr;  // such as the 32-bit twin, which the loader passes over
  } catch (const unreadable& problem) {
    file->second.problem = problem.what();
  }
  return place->second = &file->second;
}

loaded_library loader_search::find(const std::string& name, std::size_t asker,
                                   const std::vector<loaded_library>& loaded) {
  const link_facts& linking = loaded[asker].file->code.linking;
  loaded_library found{name, "", nullptr, asker};
  const auto try_file = [&](const std::string& path, const std::string& through) {
    const library_file* const file = found.file ? nullptr : open(path);
    const bool suits = file && (!file->problem.empty() || file->code.linking.machine == linking.machine);
    if (suits) found = {name, tidied(path), file, asker, through};
  };
  const auto try_folders = [&](const std::string& list, const loaded_library& owner,
                               const std::string& through) {
    if (found.file) return;
    for (const std::string& folder : folders_in(list, owner)) try_file(folder + "/" + name, through);
  };

  if (name.find('/') != name.npos) {
    for (const std::string& path : folders_in(name, loaded[asker]))
      try_file(path, "its path in " + loaded[asker].path);
    return found;
  }
  // An RPATH also serves the libraries further down, and a RUNPATH only its own file.
  for (std::size_t at = asker; !linking.runpath; at = loaded[at].needed_by) {
    const link_facts& above = loaded[at].file->code.linking;
    if (above.rpath && !above.runpath)
      try_folders(*above.rpath, loaded[at], "the RPATH of " + loaded[at].path);
    if (at == 0) break;
  }
  try_folders(settings_.library_path, loaded[0], "LD_LIBRARY_PATH");
  if (linking.runpath) try_folders(*linking.runpath, loaded[asker], "the RUNPATH of " + loaded[asker].path);
  if (!found.file && !loaded[0].file->code.linking.is_program) {
    for (const std::string& path : neighbours_(name)) try_file(path, "the files installed beside it");
  }
  if (linking.skips_default_paths) return found;
  for (auto [each, end] = settings_.cache.equal_range(name); each != end; ++each)
    try_file(each->second, "/etc/ld.so.cache");
  try_folders("/$LIB:/usr/$LIB", loaded[asker], "the system's library folders");
  return found;
}

std::vector<loaded_library> loader_search::closure_of(const std::string& path) {
  const library_file* const root = open(path);
  if (!root) return {};
  std::vector<loaded_library> loaded{{path, path, root}};
  std::set<std::string> names{root->code.linking.soname};
  std::set<const library_file*> files{root};
  const auto load = [&](const std::string& name, std::size_t asker) {
    if (!names.insert(name).second) return;
    const loaded_library library = find(name, asker, loaded);
    if (library.file) names.insert(library.file->code.linking.soname);
    if (!library.file || files.insert(library.file).second) loaded.push_back(library);
  };
  for (const std::string& name : split(settings_.preload, ": ")) {
    const std::size_t before = loaded.size();
    load(name, 0);
    if (loaded.size() != before) loaded.back().found_through = "LD_PRELOAD";
  }
  for (std::size_t i = 0; i < loaded.size(); ++i) {
    if (!loaded[i].file) continue;
    for (const std::string& name : loaded[i].file->code.linking.needed) load(name, i);
  }
  return loaded;
}

}  // namespace cuguard::cli
