#include "damaged_files.hpp"

#include <unistd.h>

#include "cli/ids.hpp"
#include "cli/words.hpp"

namespace cuguard::cli {
namespace {

std::string repair_of(const file_verdicts& file, const install_site& site) {
  if (identity_of(file.path) && ::access(file.path.c_str(), R_OK) != 0)
    return "have its owner let you read it: chmod a+r " + shell_word(file.path);
  return reinstall_advice(file.package, site);
}

}  // namespace

void add_damaged_files(file_scan& scan) {
  const auto add = [&](const finding& damage, const python_package& package) {
    binary_file file{damage.evidence("path"), origin::in_folder, {}, package, damage.evidence("needed_by")};
    file.links.damage = damage;
    if (!file.package.name.empty()) scan.files.push_back(std::move(file));
  };
  for (const finding& problem : scan.problems.findings()) {
    const std::string path = problem.evidence("path");
    if (problem.severity() == severity::error && contains(detail::base_name(path.c_str()), ".so"))
      add(problem, scan.packages.find_installed(path));
  }
  for (const std::string& path : scan.packages.lost_libraries()) {
    if (is_excluded(path, scan.excluded)) continue;
    finding lost(severity::error, detail::ids::library_missing,
                 detail::printed("%s was installed, but is gone", detail::base_name(path.c_str())));
    add(lost.fact("path", "%s", path.c_str()), scan.packages.find(path));
  }
}

report add_damage_findings(const std::vector<file_verdicts>& files, const deployment& where,
                           const report& problems, std::vector<file_finding>& out) {
  install_site site;
  site.pip = where.pip;
  site.is_arm =
      any_of(files, [](const file_verdicts& file) { return file.code.linking.machine == EM_AARCH64; });
  std::set<std::string> told;
  for (const file_verdicts& file : files) {
    const bool serves_framework = file.owner.framework() != framework::none || is_made_with_torch(file.owner);
    if (!file.links.damage || file.role != file_role::needed || !serves_framework) continue;
    finding item =
        about(file, severity::error, file.links.damage->id().c_str(), file.links.damage->summary());
    add_package(item.fact("path", "%s", file.path.c_str()), file.package);
    item.hint("%s", repair_of(file, site).c_str());
    out.push_back({item, trouble::damaged, &file, detail::base_name(file.path.c_str())});
    told.insert(file.path);
  }
  report rest;
  for (const finding& problem : problems.findings()) {
    if (told.count(problem.evidence("path")) == 0) rest.add(problem);
  }
  return rest;
}

}  // namespace cuguard::cli
