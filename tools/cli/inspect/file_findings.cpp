#include "file_findings.hpp"

#include <unistd.h>

#include <cuguard/detail/arch/nvidia_libraries.hpp>
#include <tuple>

#include "cli/ids.hpp"
#include "cli/words.hpp"
#include "package_roles.hpp"
#include "package_text.hpp"

namespace cuguard::cli {
namespace {

/// From "lib/python3.11/" or a wheel's "-cp311-cp311-"; 0 if the path has neither.
int python_in(const std::string& path) {
  for (const std::string mark : {"/python3.", "-cp3"}) {
    const std::size_t at = path.rfind(mark);
    if (at != path.npos && !contains(path, "-abi3-")) return small_number(path.substr(at + mark.size()));
  }
  return 0;
}

int local_glibc() {
  char text[32] = "";
  ::confstr(_CS_GNU_LIBC_VERSION, text, sizeof text);
  return starts_with(text, "glibc 2.") ? small_number(text + 8) : 0;
}

/// JAX is known to lack CUDA only where all that is installed was seen, since its plugin is a package apart.
bool lacks_cuda(const file_verdicts& file, const std::vector<file_verdicts>& files, const deployment& where) {
  if (file.package.framework() == framework::torch) return file.package.torch_cuda == 0;
  return where.is_environment && file.package.name == "jaxlib" &&
         !any_of(files, [](const file_verdicts& other) {
           return other.package.framework() == framework::jax &&
                  (other.modules > 0 || other.package.name != "jaxlib");
         });
}

/// The PyTorch that Python imports, if it has CUDA and needs no other build.
python_package working_torch(const std::vector<file_verdicts>& files) {
  python_package torch;
  for (const file_verdicts& file : files) {
    if (file.owner.framework() != framework::torch || file.role != file_role::needed) continue;
    if (file.cannot_run()) return {};
    if (torch.name.empty() && file.owner.torch_cuda.value_or(0) != 0) torch = file.owner;
  }
  return torch;
}

void add_cpu_only(const std::vector<file_verdicts>& files, const deployment& where,
                  const package_index& installed, std::vector<file_finding>& out) {
  std::set<std::string> seen;
  for (const file_verdicts& file : files) {
    if (where.gpus.empty() || file.role == file_role::unused || !seen.insert(file.package.title()).second ||
        !lacks_cuda(file, files, where))
      continue;
    finding item(severity::error, detail::ids::framework_cpu_only,
                 file.package.title() +
                     (file.package.name == "jaxlib" ? " has no CUDA plugin" : " was built without CUDA") +
                     ", so it cannot use the " + where.gpus[0].name);
    add_hints(add_package(item, file.package),
              framework_advice(file.package, site_of(file, files, installed, where)));
    if (where.is_environment)
      item.hint("if it is meant for the CPU, leave it out: --exclude %s",
                file.package.name == "jaxlib" ? "jax" : "torch");
    out.push_back({item, trouble::cpu_only, &file, ""});
  }
}

/// Lowers a finding as far as its file does not matter. Returns false where it is not worth a word.
bool weigh(file_finding& found, const deployment& where) {
  const file_verdicts& file = *found.file;
  if (found.kind == trouble::cpu_only) return true;
  const bool is_about_code = found.kind != trouble::missing_library && found.kind != trouble::wrong_library;
  if (is_about_code && file.found == origin::dependency) {
    found.item.fact("needed_by", "%s", file.needed_by.c_str());
    if (!where.dependencies_count) {
      if (!file.cannot_run()) return false;
      if (!where.is_environment && found.item.severity() == severity::error)
        found.item.hint("--deps makes this an error");
      found.item.at_most(severity::warning);
    }
  }
  if (file.role != file_role::needed) {
    found.item.at_most(file.role == file_role::doubtful ? severity::warning : severity::note)
        .fact("note", "%s", role_reason(file.role));
  }
  return !file.is_picked_by_program();
}

/// JAX's parts are several packages.
std::string group_of(const file_verdicts& file) {
  return file.owner.framework() == framework::jax ? "jax" : file.owner.title();
}

void add_once(finding& item, const char* key, const std::string& name) {
  const std::string before = item.evidence(key);
  if (!contains(", " + before + ", ", ", " + name + ", "))
    item.fact(key, "%s", (before.empty() ? name : before + ", " + name).c_str());
}

void fold(const file_finding& other, file_finding& first) {
  if (other.item.severity() == severity::note && first.item.severity() != severity::note) return;
  const file_verdicts& file = *other.file;
  if (file.package.name != first.file->package.name) {
    add_once(first.item, "also", file.package.is_nvidias() ? "NVIDIA's libraries" : file.package.name);
  } else if (other.kind == trouble::missing_library) {
    if (other.subject != first.subject) add_once(first.item, "also", other.subject);
  } else if (other.file != first.file) {
    add_once(first.item, "also", detail::base_name(file.path.c_str()));
  } else if (other.kind == trouble::old_driver) {
    first.item.fact("driver", "is too old for this build as well");
  } else if (other.kind == first.kind) {
    add_once(first.item, "also_on", other.subject);
  }
}

}  // namespace

finding about(const file_verdicts& file, severity level, const char* id, const std::string& summary) {
  return {level, id, (file.owner.name.empty() ? "" : file.owner.title() + ": ") + summary};
}

void add_hints(finding& item, const std::vector<std::string>& hints) {
  for (const std::string& hint : hints) item.hint("%s", hint.c_str());
}

install_site site_of(const file_verdicts& file, const std::vector<file_verdicts>& files,
                     const package_index& installed, const deployment& where) {
  install_site site{where.gpus,
                    where.driver_version,
                    file.code.linking.machine == EM_AARCH64,
                    python_in(file.path),
                    where.is_this_machine ? local_glibc() : 0,
                    where.pip,
                    installed.names()};
  for (const named_gpu& gpu : where.gpus) site.is_arm = site.is_arm || gpu.needs_arm;
  site.installed.insert(file.owner.name);
  if (file.owner.framework() != framework::none) site.working_torch = working_torch(files);
  return site;
}

std::vector<file_finding> findings_of(const std::vector<file_verdicts>& files, const deployment& where,
                                      const package_index& installed) {
  std::vector<file_finding> all;
  for (const file_verdicts& file : files) {
    if (file.modules > 0) add_code_findings(file, where, site_of(file, files, installed, where), all);
  }
  add_library_findings(files, where, installed, all);
  add_cpu_only(files, where, installed, all);
  std::vector<file_finding> kept;
  for (file_finding& each : all) {
    if (weigh(each, where)) kept.push_back(std::move(each));
  }
  return kept;
}

std::vector<file_finding> by_package(std::vector<file_finding> findings) {
  const auto rank = [](const file_finding& each) {
    const file_verdicts& file = *each.file;
    return std::tuple(each.item.severity(), each.needs_other_build(), each.kind == trouble::damaged,
                      file.owner.framework() == framework::torch, !file.is_nvidias(), file.code_size);
  };
  std::stable_sort(findings.begin(), findings.end(), [&](const auto& a, const auto& b) {
    if (a.file->owner.name.empty() || b.file->owner.name.empty())
      return b.file->owner.name.empty() && !a.file->owner.name.empty();
    return rank(a) > rank(b);
  });
  std::vector<file_finding> kept;
  for (const file_finding& each : findings) {
    const file_verdicts& file = *each.file;
    if (file.role > file_role::doubtful && each.kind != trouble::cpu_only) continue;
    const auto covers = [&](const file_finding& first) {
      if (file.owner.name.empty()) return false;
      // Each damaged package is installed again by itself, and then its users find their library.
      if (first.kind == trouble::damaged) {
        return each.kind == trouble::damaged ? file.package.name == first.file->package.name
                                             : each.kind == trouble::missing_library &&
                                                   first.file->package.framework() == framework::torch &&
                                                   !detail::is_nvidia_library(each.subject.c_str());
      }
      if (group_of(*first.file) == group_of(file))
        return first.needs_other_build() || first.kind == each.kind;
      if (file.owner.is_nvidias()) return first.file->owner.is_nvidias() && first.kind == each.kind;
      // What is built on PyTorch has to follow its build, so it is judged again after that has changed.
      return first.needs_other_build() && first.file->owner.framework() == framework::torch &&
             (file.links.links_torch || file.owner.requirement_on("torch"));
    };
    const auto first = std::find_if(kept.begin(), kept.end(), covers);
    if (first == kept.end()) {
      kept.push_back(each);
    } else {
      fold(each, *first);
    }
  }
  return kept;
}

file_verdicts judge_file(binary_file file, const deployment& where, report& out) {
  const std::vector<file_verdicts> alone{measure_file(std::move(file), where)};
  for (const file_finding& each : findings_of(alone, where, {})) out.add(each.item);
  return alone.front();
}

}  // namespace cuguard::cli
