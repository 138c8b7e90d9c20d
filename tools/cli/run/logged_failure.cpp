#include "logged_failure.hpp"

#include <cuguard/detail/rules/driver_log.hpp>
#include <cuguard/detail/rules/image_rules.hpp>

#include "cli/words.hpp"

namespace cuguard::cli {
namespace {

namespace cuda_code = detail::cuda_code;
constexpr int invalid_context = 201;

bool is_image_failure(int code) {
  return code == cuda_code::no_image || code == cuda_code::invalid_ptx || detail::is_jit_failure(code);
}

const char* message_of(const std::string& line) {
  const char* const message = detail::read_log_line(line.c_str()).message;
  return message ? message : line.c_str();
}

/// The driver says this of code that it passes over, too. So it counts only for a status that it can explain.
const char* no_code_reason(const logged_failure& failure) {
  const bool lacks_kernel = is_image_failure(failure.code) || failure.code == cuda_code::not_found ||
                            failure.code == cuda_code::invalid_image;
  for (const std::string& reason : failure.reasons) {
    if (lacks_kernel && starts_with(message_of(reason), "No device code available"))
      return message_of(reason);
  }
  return nullptr;
}

finding& no_code_for(int gpu, report& out) {
  finding& item = out.error(detail::ids::arch_no_image,
                            "the driver found no GPU code for compute capability %d.%d", gpu / 10, gpu % 10);
  return item.hint("build that code for this GPU too: -gencode arch=compute_%d,code=sm_%d", gpu, gpu)
      .hint(
          "or install a build of it that supports compute capability %d.%d; cuguard inspect shows what a "
          "file has",
          gpu / 10, gpu % 10);
}

}  // namespace

std::optional<logged_failure> parse_status_line(const std::string& line) {
  const detail::failed_call call = detail::read_failed_call(message_of(line));
  return call.code == 0 ? std::nullopt : std::optional(logged_failure{call.code, call.function});
}

int gpu_without_code(const logged_failure& failure) {
  const char* const reason = no_code_reason(failure);
  int gpu = 0;
  return reason && std::sscanf(reason, "%*[^0-9]%4d", &gpu) == 1 ? gpu : 0;
}

gravity gravity_of(const logged_failure& failure) {
  const auto is_from = [&](const char* start) { return starts_with(failure.function, start); };
  // The runtime finds out that a thread has no context yet, and which functions the driver has, by failing.
  const bool is_question =
      (failure.code == invalid_context && is_from("cuCtxGet")) || is_from("cuGetProcAddress");
  const detail::status_facts status = detail::look_up_cuda(failure.code, detail::api::driver);
  if (is_question || is_pending(status) || failure.code == cuda_code::shutting_down) return gravity::routine;
  if (is_from("cuInit") || status.sticky) return gravity::serious;
  // NVIDIA's libraries have kernels for other GPUs, and may try one before they take the next.
  const bool loses_kernel = is_from("cuLaunch") || is_from("cuGraphLaunch") ||
                            is_image_failure(failure.code) || gpu_without_code(failure) != 0;
  return loses_kernel && !detail::is_nvidia_library(failure.caller.c_str()) ? gravity::serious
                                                                            : gravity::doubtful;
}

finding& report_failure(const logged_failure& failure, report& out) {
  const detail::status_facts status = detail::look_up(detail::api::driver, failure.code);
  const int gpu = gpu_without_code(failure);
  report general;
  const finding& meaning = gpu != 0 ? no_code_for(gpu, general) : detail::explain_status(status, general);
  const bool is_serious = gravity_of(failure) == gravity::serious;
  const std::string package = failure.package.name.empty() ? "" : failure.package.title() + ": ";
  const std::string caller =
      failure.caller.empty() ? "" : std::string(" for ") + detail::base_name(failure.caller.c_str());
  finding& item = out.error(meaning.id().c_str(), "%s%s failed%s: %s", package.c_str(),
                            failure.function.c_str(), caller.c_str(), meaning.summary().c_str());
  add_status(item, status).at_most(is_serious ? severity::error : severity::warning);
  if (!failure.caller.empty()) item.fact("module", "%s", failure.caller.c_str());
  add_package(item, failure.package);
  if (gpu != 0) item.fact("driver_log", "%s", no_code_reason(failure));
  if (!failure.reasons.empty()) item.fact("logged_before", "%s", message_of(failure.reasons.back()));
  if (status.sticky)
    item.fact("note", "this call only met the error; a kernel that any library launched earlier caused it");
  if (!is_serious)
    item.fact("note", "programs often handle this failure, so it may not be why this one failed");
  if (failure.function == "cuInit") item.hint("cuguard doctor says which layer of this machine is at fault");
  for (const std::string& hint : meaning.hints()) item.hint("%s", hint.c_str());
  return item;
}

}  // namespace cuguard::cli
