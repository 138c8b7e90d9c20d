#include "package_roles.hpp"

#include <tuple>

#include "cli/words.hpp"
#include "install_advice.hpp"

namespace cuguard::cli {
namespace {

using file_group = std::vector<file_verdicts*>;

bool has_role(const file_verdicts& file) { return !file.package.name.empty() && file.found != origin::named; }

/// The path without the numbers in "cuda126", "sm_90" and "torch25"; empty if it has none.
std::string without_variant(const file_verdicts& file) {
  const std::size_t home = starts_with(file.path, file.package.home) ? file.package.home.size() : 0;
  std::string rest = lower(file.path);
  bool has_any = false;
  for (const std::string mark : {"cuda", "cu", "sm", "torch"}) {
    for (std::size_t at = home; (at = rest.find(mark, at)) != rest.npos;) {
      at += mark.size();
      const std::size_t start = at + (rest[at] == '_' ? 1 : 0);
      const std::size_t end = std::min(rest.find_first_not_of(digits, start), rest.size());
      if (end < start + 2) continue;
      rest.erase(start, end - start);
      has_any = true;
    }
  }
  return has_any ? file.package.title() + rest : "";
}

/// Each GPU gets the best file that it can run. Where one gets none, the nearest miss has to answer for it.
void choose_variants(const file_group& family, const std::string& torch_tag) {
  std::set<file_verdicts*> chosen;
  for (std::size_t i = 0; i < family.front()->gpus.size(); ++i) {
    const auto merit = [&](const file_verdicts* file) {
      const gpu_verdict& gpu = file->gpus[i];
      return std::tuple(file->links.is_sound(), !gpu.cannot_run(),
                        contains(detail::base_name(file->path.c_str()), torch_tag),
                        gpu.verdict == outcome::native, file->path);
    };
    file_verdicts* const best = *std::max_element(family.begin(), family.end(),
                                                  [&](auto* a, auto* b) { return merit(a) < merit(b); });
    if (!best->links.is_sound() || best->gpus[i].cannot_run()) {
      chosen = {best};
      break;
    }
    chosen.insert(best);
  }
  for (file_verdicts* file : family) {
    if (chosen.count(file) == 0) file->role = file_role::unused;
    if (chosen.count(file) != 0 && chosen.size() > 1) file->role = file_role::alternative;
  }
}

void mark_variants(std::vector<file_verdicts>& files) {
  std::map<std::string, file_group> families;
  std::string torch_tag;  // such as "126": packages pick the variant for PyTorch's CUDA
  for (file_verdicts& file : files) {
    if (const int cuda = file.package.torch_cuda.value_or(0))
      torch_tag = std::to_string(cuda / 1000 * 10 + cuda % 1000 / 10);
    if (has_role(file) && file.role == file_role::needed && !file.package.is_nvidias() && !file.code.is_bare)
      families[without_variant(file)].push_back(&file);
  }
  for (const auto& [name, family] : families) {
    if (name.empty() || family.size() < 2) continue;
    for (file_verdicts* file : family) file->variants = name;
    choose_variants(family, torch_tag);
  }
}

/// The folders of an environment come in the order of sys.path, and Python imports a package from the first.
void mark_shadowed(std::vector<file_verdicts>& files) {
  std::map<std::string, std::string> homes;
  for (file_verdicts& file : files) {
    if (has_role(file) && !file.package.is_nvidias() &&
        homes.try_emplace(file.package.name, file.package.home).first->second != file.package.home)
      file.role = file_role::unused;
  }
}

/// Some releases of PyTorch ship their test programs, which cannot find NVIDIA's wheels and which nobody
/// runs.
void mark_test_programs(std::vector<file_verdicts>& files) {
  for (file_verdicts& file : files) {
    const std::string folder = file.path.substr(0, file.path.rfind('/'));
    if (has_role(file) && file.package.framework() == framework::torch &&
        (ends_with(folder, "/torch/bin") || ends_with(folder, "/torch/test")))
      file.role = file_role::unused;
  }
}

/// pip leaves the libraries of an earlier build behind, and those are nobody's.
void assign_owners(std::vector<file_verdicts>& files, bool strict) {
  file_group users;
  for (file_verdicts& file : files) {
    if (!file.package.is_nvidias() && file.found != origin::dependency && file.role < file_role::optional)
      users.push_back(&file);
  }
  const auto merit = [](const file_verdicts* file) {
    return std::pair(file->package.framework() == framework::torch, file->code_size);
  };
  std::stable_sort(users.begin(), users.end(), [&](auto* a, auto* b) { return merit(a) > merit(b); });
  const bool has_framework =
      any_of(users, [](const file_verdicts* file) { return file->package.framework() != framework::none; });
  std::set<std::pair<std::string, std::string>> places;
  for (const file_verdicts& file : files) places.emplace(file.package.name, file.package.home);
  // Of a wheel that several folders of sys.path hold, a package takes the one beside it.
  const auto takes = [&](const python_package& user, const python_package& wheel) {
    return user.pulls_in(wheel) && (user.home == wheel.home || places.count({wheel.name, user.home}) == 0);
  };
  for (std::size_t i = 0; i < files.size(); ++i) {
    file_verdicts& file = files[i];
    if (file.found != origin::dependency && !(has_role(file) && file.package.is_nvidias())) continue;
    const auto* user = find_in(users, [&](const file_verdicts* each) {
      return each->links.loads.count(i) != 0 || takes(each->package, file.package);
    });
    if (!user && has_framework && file.found != origin::in_archive && !strict) file.role = file_role::unused;
    if (user && file.is_nvidias() && !(*user)->package.name.empty()) file.owner = (*user)->package;
  }
}

/// Whether other GPU code of the same package and the same maker runs, of at least `size`.
bool has_stand_in(const file_verdicts& file, const std::vector<file_verdicts>& files, u64 size) {
  return any_of(files, [&](const file_verdicts& other) {
    return other.package.title() == file.package.title() && other.is_nvidias() == file.is_nvidias() &&
           other.role == file_role::needed && other.modules > 0 && !other.cannot_run() &&
           other.code_size >= size;
  });
}

/// Code that has only 'a' targets, such as FlashAttention 3, is meant for those GPUs alone.
bool is_for_one_generation(const file_verdicts& file) {
  return all_of(file.targets, [](const std::string& name) { return name.back() == 'a'; });
}

/// cuDNN cannot do without these, though its far larger engines may keep code for a GPU that it has dropped.
bool is_core_of_cudnn(const file_verdicts& file) {
  const std::string name = detail::base_name(file.path.c_str());
  return starts_with(name, "libcudnn_ops") || starts_with(name, "libcudnn_cnn");
}

file_role role_of_failing(const file_verdicts& file, const std::vector<file_verdicts>& files,
                          const deployment& where) {
  // NCCL is linked, but launches nothing unless a job spans GPUs.
  if (file.owner.name != file.package.name && contains(file.package.name, "nccl")) return file_role::doubtful;
  if (where.strict || is_core_of_cudnn(file)) return file_role::needed;
  // Its only kernels are MAGMA's, which a few operations fall back on, and which CUDA 13 builds lack for
  // Turing.
  if (ends_with(file.path, "/libtorch_cuda_linalg.so")) return file_role::optional;
  if (is_for_one_generation(file) && has_stand_in(file, files, 0))
    return where.is_environment ? file_role::optional : file_role::doubtful;
  if (!has_stand_in(file, files, file.code_size / 2)) return file_role::needed;
  if (file.package.is_nvidias()) return file_role::optional;
  return where.is_environment ? file_role::doubtful : file_role::needed;
}

/// The best of a family of variants, or of a package's cubins.
gpu_verdict verdict_with_variants(const file_verdicts& file, const std::vector<const file_verdicts*>& members,
                                  std::size_t column) {
  gpu_verdict best = file.gpus[column];
  for (const file_verdicts* other : members) {
    const bool is_variant =
        file.code.is_bare ? other->code.is_bare : !file.variants.empty() && other->variants == file.variants;
    const gpu_verdict& gpu = other->gpus[column];
    if (is_variant && other->links.is_sound() &&
        std::pair(gpu.cannot_run(), gpu.verdict) < std::pair(best.cannot_run(), best.verdict))
      best = gpu;
  }
  return best;
}

/// The package's largest file decides. Any other that it needs and that cannot run makes that partial.
gpu_verdict joint_verdict(const std::vector<const file_verdicts*>& members, std::size_t column) {
  gpu_verdict joint = verdict_with_variants(*members.front(), members, column);
  if (joint.is_stray) joint.verdict = outcome::none;
  for (const file_verdicts* file : members) {
    if (joint.cannot_run() || file->role > file_role::alternative) continue;
    const gpu_verdict gpu = verdict_with_variants(*file, members, column);
    if (gpu.cannot_run()) joint.verdict = outcome::partial;
    if (!gpu.cannot_run() && !file->is_nvidias()) joint.verdict = std::max(joint.verdict, gpu.verdict);
  }
  return joint;
}

}  // namespace

bool serves_rare_feature(const std::string& path) {
  const std::string name = lower(detail::base_name(path.c_str()));
  return contains_any(name, {"cusparselt", "nvshmem", "cufile", "cupti", "cutensor", "cudss", "nvinfer",
                             "nvonnxparser", "providers_tensorrt", "cusolvermg", "nccl_ep"});
}

void assign_roles(std::vector<file_verdicts>& files, const deployment& where) {
  if (where.is_environment) mark_shadowed(files);
  mark_test_programs(files);
  mark_variants(files);
  assign_owners(files, where.strict);
  for (file_verdicts& file : files) {
    const bool stops_the_loader = file.links.damage && !file.needed_by.empty();
    // Only a linker reads a static library.
    if (file.role == file_role::needed && file.found != origin::named && !stops_the_loader &&
        file.owner.framework() != framework::none &&
        (serves_rare_feature(file.path) || ends_with(file.path, ".a")))
      file.role = file_role::optional;
  }
  for (file_verdicts& file : files) {
    if (has_role(file) && file.role == file_role::needed && !where.gpus.empty() && file.cannot_run())
      file.role = role_of_failing(file, files, where);
  }
}

const char* role_reason(file_role role) {
  constexpr const char* reasons[] = {
      "", "the package may well work without this file", "another variant of this file serves that GPU",
      "this file serves only an optional feature", "nothing here would load this file"};
  return reasons[static_cast<int>(role)];
}

std::vector<package_verdict> package_verdicts(const std::vector<file_verdicts>& files) {
  std::map<std::string, std::vector<const file_verdicts*>> groups;
  for (const file_verdicts& file : files) {
    if (file.modules > 0 && (file.role != file_role::unused || !file.variants.empty()))
      groups[file.owner.name.empty() ? file.path : file.owner.title()].push_back(&file);
  }
  std::vector<package_verdict> verdicts;
  for (auto& [title, members] : groups) {
    const auto merit = [](const file_verdicts* file) {
      return std::tuple(file->role <= file_role::alternative, !file->is_nvidias(),
                        file->role == file_role::needed, file->code_size);
    };
    std::stable_sort(members.begin(), members.end(), [&](auto* a, auto* b) { return merit(a) > merit(b); });
    const file_verdicts& main = *members.front();
    package_verdict joint{main.owner, main.path, static_cast<int>(members.size()), main.cuda_major};
    for (std::size_t i = 0; i < main.gpus.size(); ++i) joint.gpus.push_back(joint_verdict(members, i));
    verdicts.push_back(joint);
  }
  return verdicts;
}

}  // namespace cuguard::cli
