// Fills a known message's lines with the values in the text, and with what cuguard's tables make of them.
#include <cuguard/detail/arch/fit.hpp>
#include <cuguard/detail/arch/toolkits.hpp>
#include <cuguard/detail/probe/system.hpp>
#include <stdexcept>

#include "cli/inspect/install_advice.hpp"
#include "cli/inspect/published_builds.hpp"
#include "cuda_libraries.hpp"
#include "driver_functions.hpp"
#include "known_messages.hpp"

// Each fact is a function of one captured value. It is empty where the tables do not know.
namespace cuguard::cli::pasted {
namespace {

using std::string;

/// The first two numbers of "8.9", "sm_90a" or "__nvJitLinkAddData_12_1". The second is -1 if there is none.
std::pair<int, int> numbers_in(string_view value) {
  int numbers[2] = {-1, -1};
  for (int& number : numbers) {
    value.remove_prefix(std::min(value.find_first_of(digits), value.size()));
    const string_view run = value.substr(0, value.find_first_not_of(digits));
    if (run.size() <= 6) number = parse_number(run).value_or(-1);
    value.remove_prefix(run.size());
  }
  return {numbers[0], numbers[1]};
}

/// 12040 for "12.4" and for "12040".
int cuda_version(string_view value) {
  const auto [major, minor] = numbers_in(value);
  return major >= 1000 || major < 0 ? major : major * 1000 + std::max(minor, 0) * 10;
}

/// 89 for "8.9", "89", "sm_89", and for __CUDA_ARCH__'s "890".
int capability(string_view value) {
  const auto [first, second] = numbers_in(value);
  if (second >= 0) return first * 10 + second;
  return first >= 200 ? first / 10 : first;
}

string version_or_empty(int version) { return version > 0 ? detail::version_name(version) : ""; }
string number_or_empty(int number) { return number > 0 ? std::to_string(number) : ""; }

string first_toolkit(string_view value) {
  if (capability(value) < 20) return "";
  const int first = detail::first_toolkit_for(capability(value));
  // The suffix a came with CUDA 12.0, and f with 12.9.
  const int for_suffix = value.back() == 'a' ? 12000 : value.back() == 'f' ? 12090 : 0;
  return first == 0 ? "" : detail::version_name(std::max(first, for_suffix));
}

string last_toolkit(string_view value) {
  return capability(value) < 20 ? "" : version_or_empty(detail::last_toolkit_for(capability(value)));
}

string driver_branch(int version) {
  const detail::toolkit_release* release = detail::find_toolkit(version);
  return release ? std::to_string(release->branch) : "";
}

string toolkit_of_ptx(string_view value) {
  const auto [major, minor] = numbers_in(value);
  const detail::toolkit_release* release = detail::first_toolkit_with_isa(major * 100 + minor);
  return release && release->isa == major * 100 + minor ? detail::version_name(release->version) : "";
}

/// A captured value may have more after the name, where the next line looked like its continuation.
string first_nccl_with(string_view symbol) {
  constexpr std::pair<string_view, const char*> additions[] = {
      {"ncclCommInitRankConfig", "2.14"},  {"ncclCommSplit", "2.18"},  {"ncclCommRegister", "2.19"},
      {"ncclCommDeregister", "2.19"},      {"ncclMemAlloc", "2.19"},   {"ncclMemFree", "2.19"},
      {"ncclGroupSimulateEnd", "2.22"},    {"ncclCommShrink", "2.27"}, {"ncclCommWindow", "2.27"},
      {"ncclCommInitRankScalable", "2.23"}};
  for (const auto& [name, version] : additions) {
    if (starts_with(symbol, name)) return version;
  }
  return "";
}

/// cuDNN 8 writes 8.9.7 as 8907, and cuDNN 9 writes 9.1.0 as 90100.
string cudnn_version(string_view value) {
  const auto [number, second] = numbers_in(value);
  if (second >= 0 || number < 1000) return string(value);
  const int unit = number >= 10000 ? 10000 : 1000;
  return detail::printed("%d.%d.%d", number / unit, number % unit / 100, number % 100);
}

/// For "2.3.0+cu126": the suffix of that build if it exists, else that of the newest CUDA that the release
/// has.
string published_suffix(string_view release) {
  const string wanted(release.substr(release.find('+') + 1));
  string newest;
  for (const published_build& build : published_builds(framework::torch)) {
    if (series_of(build.release) != series_of(string(release))) continue;
    const string suffix = detail::printed("cu%d%d", build.cuda / 1000, build.cuda % 1000 / 10);
    if (suffix == wanted || newest.empty()) newest = suffix;
  }
  return newest;
}

constexpr std::pair<string_view, string (*)(string_view)> facts[] = {
    // Of a CUDA version.
    {"cuda", [](string_view v) { return version_or_empty(cuda_version(v)); }},
    {"major", [](string_view v) { return number_or_empty(cuda_version(v) / 1000); }},
    {"driver", [](string_view v) { return driver_branch(cuda_version(v)); }},
    {"next_major", [](string_view v) { return number_or_empty(cuda_version(v) / 1000 + 1); }},
    {"next_driver", [](string_view v) { return driver_branch((cuda_version(v) / 1000 + 1) * 1000); }},
    // Of an architecture.
    {"capability", [](string_view v) { return capability(v) < 20 ? "" : capability_name(capability(v)); }},
    {"number", [](string_view v) { return number_or_empty(capability(v)); }},
    {"first_toolkit", first_toolkit},
    {"last_toolkit", last_toolkit},
    {"needed_toolkit", [](string_view v) { return last_toolkit(v).empty() ? first_toolkit(v) : ""; }},
    {"torch_for_gpu", [](string_view v) { return torch_for_gpu(capability(v)); }},
    {"torch_for_driver", [](string_view v) { return torch_for_driver(cuda_version(v)); }},
    // Of a PTX version.
    {"ptx_toolkit", toolkit_of_ptx},
    {"ptx_driver", [](string_view v) { return driver_branch(cuda_version(toolkit_of_ptx(v))); }},
    // Of a library's file name.
    {"product", [](string_view v) { return string(find_cuda_library(v)->product); }},
    {"release", release_of_library},
    {"package", package_of_library},
    {"search_path",
     [](string_view v) { return string(ends_with(lower(v), ".dll") ? "PATH" : "LD_LIBRARY_PATH"); }},
    // Of a symbol, and of other numbers.
    {"nccl", first_nccl_with},
    {"since", [](string_view v) { return version_or_empty(release_of_driver_function(v)); }},
    {"since_driver", [](string_view v) { return driver_branch(release_of_driver_function(v)); }},
    {"without_suffix", [](string_view v) { return string(v.substr(0, v.find('+'))); }},
    {"published_suffix", published_suffix},
    {"demangled", [](string_view v) { return detail::demangled(string(v).c_str()); }},
    {"cudnn", cudnn_version},
    {"decimal", [](string_view v) { return number_or_empty(parse_number(v).value_or(0)); }},
};

string value_for(string_view placeholder, const captured_values& values) {
  const std::vector<string_view> parts = pieces_of(placeholder, '|');
  const string_view value = value_of(values, parts[0]);
  if (parts.size() == 1) return string(value);
  for (const auto& [name, derive] : facts) {
    if (name == parts[1]) return value.empty() ? "" : derive(value);
  }
  throw std::logic_error("a known message asks for the unknown fact " + string(placeholder));
}

std::optional<string> filled(string_view line, const captured_values& values) {
  string out;
  for (size_t open = 0; (open = line.find('{')) != npos;) {
    const size_t close = line.find('}', open);
    const string value = value_for(line.substr(open + 1, close - open - 1), values);
    if (value.empty()) return std::nullopt;
    out.append(line.substr(0, open)).append(value);
    line.remove_prefix(close + 1);
  }
  return out.append(line);
}

}  // namespace

bool is_recent_driver_function(const captured_values& values) {
  return release_of_driver_function(value_of(values, "symbol")) != 0;
}

bool has_fitting_sass(const captured_values& values) {
  for (const string_view name : pieces_of(value_of(values, "built_for"), ' ')) {
    const detail::target sass{detail::image_kind::cubin, capability(name),
                              is_letter(name.back()) ? name.back() : '\0'};
    if (!starts_with(name, "compute_") &&
        fits(sass, capability(value_of(values, "arch")), 0) == detail::fit::yes)
      return true;
  }
  return false;
}

std::vector<string> filled_lines(const lines& texts, const captured_values& values) {
  std::vector<string> kept;
  for (const string_view line : texts) {
    if (std::optional<string> text = filled(line, values)) kept.push_back(std::move(*text));
  }
  return kept;
}

}  // namespace cuguard::cli::pasted
