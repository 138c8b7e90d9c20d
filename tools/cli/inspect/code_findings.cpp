// The findings about one file's GPU code.
#include <cuguard/detail/rules/module_rules.hpp>

#include "file_findings.hpp"

namespace cuguard::cli {
namespace {

/// A warning, because a gate that could not judge must not look like one that passed.
void warn_of_unknown(const detail::gpu_binary& binary, const file_verdicts& file, const detail::coverage& sum,
                     const detail::code_facts& facts, report& out) {
  const int gpu = facts.loader.gpu;
  finding& item =
      out.warning(detail::ids::arch_partial, "cuguard cannot tell whether the GPU code of %s runs on the %s",
                  detail::display_name(binary), facts.device.name);
  detail::add_binary(item, binary, sum.short_targets, facts);
  const auto has = [&](detail::image_kind kind) {
    return any_of(sum.short_targets, [&](const detail::target& image) { return image.kind == kind; });
  };
  if (file.code.awaits_link && has(detail::image_kind::lto)) {
    item.fact("why", "that depends on a device link that is still to come")
        .hint("inspect the program or library that it is linked into");
  } else if (has(detail::image_kind::unknown) || !detail::is_known_capability(gpu)) {
    item.fact("why", has(detail::image_kind::unknown) ? "the code is newer than this cuguard"
                                                      : "this cuguard does not know the GPU")
        .hint("a canary over one of its operations settles it");
  } else if (gpu == 87 && facts.loader.driver_level == 0) {
    item.fact("why", "that depends on the driver: 8.7 takes SASS for 8.0 and 8.6 only from CUDA 13.2")
        .hint("give the driver with --driver, such as --driver 12.6")
        .hint("or build for it: -gencode arch=compute_87,code=sm_87");
  } else {
    item.fact("why", "drivers are not known to share SASS between embedded and other 8.x GPUs")
        .hint("build for it: -gencode arch=compute_%d,code=sm_%d", gpu, gpu);
  }
}

detail::code_facts facts_of(const named_gpu& gpu, const deployment& where) {
  detail::code_facts facts;
  facts.device.known = true;
  facts.device.capability = gpu.capability;
  std::snprintf(facts.device.name, sizeof facts.device.name, "%s", gpu.name.c_str());
  facts.loader = {gpu.capability, where.driver_version};
  facts.jit_cache_fault = nullptr;
  return facts;
}

/// Empty where it is not worth saying that some modules cannot run.
std::optional<severity> severity_of_partial(const file_verdicts& file, const detail::coverage& sum,
                                            const deployment& where) {
  const bool is_named = file.found == origin::named;
  // NVIDIA's libraries are always partial, and would fail every folder that ships them.
  if (detail::is_nvidia_library(file.path.c_str()) && !(where.strict && is_named)) return std::nullopt;
  if (where.strict) return severity::error;
  // The frameworks, too, keep kernels that only newer GPUs get.
  if (is_published(file.package)) return std::nullopt;
  if (is_named || sum.unusable_bytes > sum.bytes / 2) return severity::warning;
  return where.is_environment ? std::nullopt : std::optional(severity::note);
}

class code_judge {
 public:
  code_judge(const file_verdicts& file, const deployment& where, const install_site& site,
             std::vector<file_finding>& out)
      : file_(file), where_(where), site_(site), out_(out) {
    binary_.path = file.path;
    // For a binary that is not the caller's, the rules advise another build. A package gets its own advice.
    binary_.is_callers = !file.package.name.empty() || (file.found == origin::named && !file.is_nvidias());
  }

  void run() {
    for (std::size_t i = 0; i < where_.gpus.size(); ++i) {
      gpu_ = where_.gpus[i].name;
      if (file_.gpus[i].wrong_cpu) {
        wrong_cpu(where_.gpus[i]);
      } else {
        judge_targets(file_.gpus[i], facts_of(where_.gpus[i], where_));
      }
    }
    gpu_.clear();
    for (std::size_t i = 0; i < where_.gpus.size() && !detail::is_nvidia_library(file_.path.c_str()); ++i) {
      if (file_.gpus[i].code.debug == 0) continue;
      report own;
      detail::debug_build(binary_, file_.gpus[i].code, facts_of(where_.gpus[i], where_), own);
      add(own, trouble::debug_build, {});
      break;
    }
    const auto is_too_old = [](const gpu_verdict& gpu) { return gpu.driver_too_old; };
    if (any_of(file_.gpus, is_too_old)) old_driver();
  }

 private:
  /// Nobody who installed one of these builds it, so flags would only be in the way.
  bool is_prebuilt() const { return is_published(file_.owner) || file_.package.is_nvidias(); }

  std::vector<std::string> advice() const {
    return file_.owner.name.empty() ? std::vector<std::string>()
                                    : package_advice(file_.owner, file_.cuda_major, site_);
  }

  /// Restates the one finding of `own` for the file's package, with `first_hints` before its own.
  void add(const report& own, trouble kind, const std::vector<std::string>& first_hints,
           bool keeps_hints = true, std::optional<severity> level = std::nullopt) {
    const finding& item = own.findings()[0];
    finding restated = about(file_, level.value_or(item.severity()), item.id().c_str(), item.summary());
    for (const evidence_item& fact : item.evidence())
      restated.fact(fact.key.c_str(), "%s", fact.value.c_str());
    add_hints(add_package(restated, file_.package), first_hints);
    if (keeps_hints) add_hints(restated, {item.hints().begin(), item.hints().end()});
    out_.push_back({restated, kind, &file_, gpu_});
  }

  void judge_targets(const gpu_verdict& gpu, const detail::code_facts& facts) {
    const detail::coverage& sum = gpu.code;
    if (gpu.lacks_code()) return lacks_code(sum, facts);
    if (gpu.verdict == outcome::unknown) {
      report own;
      warn_of_unknown(binary_, file_, sum, facts, own);
      add(own, trouble::some_code, {});
    }
    if (const auto level =
            gpu.verdict == outcome::partial ? severity_of_partial(file_, sum, where_) : std::nullopt) {
      report partial;
      finding& item = detail::partly_unusable(binary_, sum, facts, partial);
      add_rebuild_hints(item, binary_, sum.targets, facts);
      add(partial, trouble::some_code, {}, !is_prebuilt(), level);
    }
    if (sum.jit > 0 && (!file_.is_nvidias() || sum.native == 0)) {
      report own;
      add_jit_cost(own.note(detail::ids::arch_jit,
                            "%d of the %d GPU modules in %s will be compiled from PTX for the %s", sum.jit,
                            sum.modules, detail::display_name(binary_), facts.device.name),
                   binary_, sum, facts);
      add(own, sum.jit > sum.native ? trouble::mostly_jit : trouble::some_jit, {}, !is_prebuilt());
    }
  }

  void lacks_code(const detail::coverage& sum, const detail::code_facts& facts) {
    report own;
    detail::cannot_load(binary_, sum, facts, own);
    if (is_prebuilt()) return add(own, trouble::no_code, advice(), false);
    // Where only the PTX is too new, the file already supports the GPU, and the rule's own hints say the
    // rest.
    if (file_.owner.name.empty() || sum.ptx_too_new == sum.unusable) return add(own, trouble::no_code, {});
    // Whoever built a framework or an editable project had a reason to, and a wheel would replace that work.
    const bool is_own_build =
        file_.owner.kind == package_kind::editable ||
        (file_.owner.framework() != framework::none && file_.owner.kind == package_kind::wheel);
    const std::string rebuild = detail::printed("build %s again, with sm_%d among its targets",
                                                file_.owner.name.c_str(), facts.loader.gpu);
    const std::vector<std::string> published = advice();
    if (!is_own_build) return add(own, trouble::no_code, published);
    add(own, trouble::no_code, {rebuild});
    if (!published.empty()) out_.back().item.hint("or take a published build: %s", published[0].c_str());
  }

  void wrong_cpu(const named_gpu& gpu) {
    report own;
    own.error(detail::ids::arch_no_image, "%s is for x86-64, and the %s comes with an Arm processor",
              detail::display_name(binary_), gpu.name.c_str())
        .fact("gpu", "%s", gpu.name.c_str())
        .fact("module", "%s", file_.path.c_str())
        .hint("%s", file_.package.name.empty()
                        ? "build it for aarch64"
                        : "install it on that machine, where pip takes a wheel for aarch64");
    const bool is_torch = file_.owner.framework() == framework::torch;
    add(own, trouble::no_code, is_torch ? advice() : std::vector<std::string>(), !is_torch);
  }

  void old_driver() {
    const bool lacks_runtime = where_.driver_version < file_.cuda_major * 1000;
    const int level = lacks_runtime ? file_.cuda_major * 1000 : detail::first_driver_with_zstd;
    const char* const name = detail::display_name(binary_);
    report own;
    finding& item =
        lacks_runtime ? own.error(detail::ids::driver_too_old,
                                  "%s was built with CUDA %d, which does not start on this driver", name,
                                  file_.cuda_major)
                      : own.error(detail::ids::driver_too_old,
                                  "%s was built with --compress-mode, which this driver cannot unpack", name);
    item.fact("driver_level", "%s", detail::version_name(where_.driver_version).c_str())
        .fact("module", "%s", file_.path.c_str());
    const bool is_only_way = is_published(file_.owner) && !has_build_for(file_.owner, site_);
    if (is_only_way)
      item.fact("why", "no published build that cuguard knows fits both the GPU and this driver");
    const std::vector<std::string> hints =
        !is_only_way && (lacks_runtime || is_prebuilt()) ? advice() : std::vector<std::string>();
    const detail::toolkit_release* first = detail::find_toolkit(level);
    item.hint("%supdate the driver to %s or later, for CUDA %s",
              hints.empty() ? "" : "or keep this build, and ", first ? first->driver : "one of that release",
              detail::version_name(level).c_str());
    if (lacks_runtime)
      item.hint("on a data-centre GPU, NVIDIA's cuda-compat package can stand in for that driver");
    if (hints.empty() && !is_only_way) {
      if (lacks_runtime) item.hint("or build with CUDA %d", where_.driver_version / 1000);
      if (!lacks_runtime) item.hint("or build without --compress-mode");
    }
    add(own, trouble::old_driver, hints);
  }

  const file_verdicts& file_;
  const deployment& where_;
  const install_site& site_;
  std::vector<file_finding>& out_;
  detail::gpu_binary binary_;
  std::string gpu_;  ///< that is being judged
};

}  // namespace

void add_code_findings(const file_verdicts& file, const deployment& where, const install_site& site,
                       std::vector<file_finding>& out) {
  code_judge(file, where, site, out).run();
}

}  // namespace cuguard::cli
