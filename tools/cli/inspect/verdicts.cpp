#include "verdicts.hpp"

#include <algorithm>
#include <cuguard/detail/arch/nvidia_libraries.hpp>

#include "install_advice.hpp"

namespace cuguard::cli {
namespace {

using detail::coverage;
using detail::image_kind;
using detail::target;

constexpr int generations[] = {61, 70, 75, 80, 86, 89, 90, 100, 103, 120};

outcome outcome_of(const coverage& sum) {
  const int usable = sum.native + sum.jit;
  if (sum.modules == 0) return outcome::no_gpu_code;
  if (sum.unusable == sum.modules) return outcome::none;
  if (sum.unusable > 0 && usable > 0) return outcome::partial;
  if (usable < sum.modules) return outcome::unknown;
  return sum.jit > 0 ? outcome::jit : outcome::native;
}

/// The major version of the toolkit that built the file, where the file shows it; else 0.
int toolkit_major(const file_code& code) {
  int major = code.runtime_major;
  std::set<int> formats;  // of the cubins for GPUs before Blackwell
  for (const gpu_module& each : code.modules) {
    for (const target& image : each.images) {
      const detail::toolkit_release* release =
          image.isa != 0 ? detail::first_toolkit_with_isa(image.isa) : nullptr;
      if (release) major = std::max(major, release->version / 1000);
      if (image.kind == image_kind::cubin && image.zstd) major = std::max(major, 12);
      if (image.kind == image_kind::cubin && image.arch < 100) formats.insert(image.cubin_format);
    }
  }
  return formats == std::set{8} ? std::max(major, 13) : major;
}

detail::image_choice choice_for(const gpu_module& code, const binary_file& file,
                                const detail::loader_facts& loader) {
  detail::image_choice choice = judge_module(code, loader);
  // LTO code in an object becomes whatever the device link asks for, from its own target upward.
  const auto may_fit = [&](const target& image) {
    return image.kind == image_kind::lto && image.arch <= loader.gpu;
  };
  const bool is_open = file.code.awaits_link && any_of(code.images, may_fit);
  if (is_open) choice.verdict = std::min(choice.verdict, detail::usability::unknown);
  return choice;
}

coverage coverage_of(const binary_file& file, const detail::loader_facts& loader, bool with_targets) {
  const auto count = with_targets ? detail::count_module : detail::count_verdict;
  coverage sum;
  for (const gpu_module& code : file.code.modules) {
    if (!code.kernel_free) count(sum, code, choice_for(code, file, loader));
  }
  return sum;
}

}  // namespace

void deployment::add(const named_gpu& gpu) {
  const auto is_same = [&](const named_gpu& other) {
    return other.capability == gpu.capability && other.needs_arm == gpu.needs_arm;
  };
  if (!any_of(gpus, is_same)) gpus.push_back(gpu);
}

const char* outcome_name(outcome verdict) {
  constexpr const char* names[] = {"no-gpu-code", "native", "jit", "unknown", "partial", "none"};
  return names[static_cast<int>(verdict)];
}

bool file_verdicts::cannot_run() const {
  return any_of(gpus, [](const gpu_verdict& gpu) { return gpu.cannot_run(); });
}

bool file_verdicts::is_nvidias() const {
  return package.is_nvidias() || detail::is_nvidia_library(path.c_str());
}

file_verdicts measure_file(binary_file file, const deployment& where) {
  file_verdicts result{std::move(file)};
  result.owner = result.package;
  result.cuda_major = toolkit_major(result.code);

  const int driver = where.driver_version;
  std::vector<named_gpu> gpus = where.gpus;
  if (gpus.empty()) {
    for (const int capability : generations) gpus.push_back({"", capability});
  }
  for (const named_gpu& gpu : gpus) {
    // The targets take most of the time, and without findings the table needs them only once.
    const coverage sum =
        coverage_of(result, {gpu.capability, driver}, !where.gpus.empty() || &gpu == &gpus.back());
    gpu_verdict& judged = result.gpus.emplace_back(gpu_verdict{gpu.capability, outcome_of(sum), sum});
    if (sum.modules == 0) continue;
    const bool cannot_unpack =
        sum.zstd && sum.native + sum.jit > 0 && driver < detail::first_driver_with_zstd;
    judged.driver_too_old = driver != 0 && (driver < result.cuda_major * 1000 || cannot_unpack);
    judged.wrong_cpu = gpu.needs_arm && result.code.linking.machine == EM_X86_64;
    if (judged.wrong_cpu) judged.verdict = outcome::none;
    judged.is_stray = judged.verdict == outcome::partial && is_published(result.package) &&
                      !result.is_nvidias() && sum.unusable_bytes > sum.bytes / 10 * 9;
  }
  const coverage& last = result.gpus.back().code;
  result.modules = last.modules;
  result.code_size = last.bytes;
  for (const target& image : last.targets) result.targets.push_back(target_name(image));
  result.code.modules = {};
  return result;
}

void judge_gpus(const deployment& where, report& out) {
  for (const named_gpu& gpu : where.gpus) {
    if (detail::is_known_capability(gpu.capability)) continue;
    const std::string number = capability_name(gpu.capability);
    finding& item = out.warning(detail::ids::input_invalid,
                                "no GPU that cuguard knows has compute capability %s", number.c_str());
    if (detail::find_toolkit(gpu.capability / 10 * 1000 + gpu.capability % 10 * 10)) {
      item.hint("%s looks like a CUDA version, which goes in --driver", number.c_str());
    }
    item.hint("--gpu takes a name, or the number from nvidia-smi --query-gpu=compute_cap --format=csv");
  }
}

void judge_driver(const deployment& where, report& out) {
  if (where.driver_version == 0) return;
  const std::string level = detail::version_name(where.driver_version);
  const detail::toolkit_release* driver = detail::find_toolkit(where.driver_version);
  for (const named_gpu& gpu : where.gpus) {
    const detail::toolkit_release* first = detail::find_toolkit(detail::first_toolkit_for(gpu.capability));
    const int last_branch = detail::last_driver_branch_for(gpu.capability);
    // Warnings, because a driver often learns of a GPU a release before the toolkit does.
    if (first && where.driver_version < first->version) {
      out.warning(detail::ids::driver_too_old, "a driver for CUDA %s is probably too old for the %s",
                  level.c_str(), gpu.name.c_str())
          .hint("CUDA %s, with driver %s, was the first to support it",
                detail::version_name(first->version).c_str(), first->driver);
    } else if (last_branch != 0 && (!driver || driver->branch > last_branch)) {
      out.warning(detail::ids::input_invalid, "this driver no longer supports the %s", gpu.name.c_str())
          .hint("the last driver branch that does is %d", last_branch);
    }
  }
}

}  // namespace cuguard::cli
