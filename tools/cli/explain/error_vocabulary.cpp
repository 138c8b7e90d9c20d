#include "error_vocabulary.hpp"

#include <cuda_runtime_api.h>

#include <unordered_map>

#include "cuguard/detail/catalogue/statuses.hpp"

namespace cuguard::cli::pasted {

const std::vector<phrase>& known_phrases() {
  static const std::vector<phrase> phrases = [] {
    std::vector<phrase> all = {
        // Messages that are often cut short, or worded otherwise by some releases or by the driver.
        {"read as normalized float not supported", {api::runtime, 27}},
        {"driver version is insufficient", {api::runtime, 35}},
        {"cuda-capable devices are busy", {api::runtime, 46}},
        {"no cuda-capable device", {api::runtime, 100}},
        {"no kernel image is available", {api::runtime, 209}},
        {"no kernel image", {api::runtime, 209}, true},
        {"ptx jit compilation failed", {api::runtime, 218}},
        {"compiled with an unsupported toolchain", {api::runtime, 222}},
        {std::string(general_term), {api::runtime, 700}},
        {"too many resources requested", {api::runtime, 701}},
        {"launch timed out", {api::runtime, 702}, true},
        {"unsupported display driver", {api::runtime, 803}},
        {"forward compatibility was attempted", {api::runtime, 804}},
        // llama.cpp prints cuBLAS's messages after "CUDA error:", without the name.
        {"the library was not initialized", {api::cublas, 1}, true},
        {"the resource allocation failed", {api::cublas, 3}, true},
        {"an unsupported value or parameter was passed", {api::cublas, 7}, true},
        {"requires an architectural feature absent", {api::cublas, 8}, true},
        {"an access to gpu memory space failed", {api::cublas, 11}},
        {"the function failed to launch on the gpu", {api::cublas, 13}},
        {"an internal operation failed", {api::cublas, 14}, true},
        {"the requested functionality is not supported", {api::cublas, 15}, true},
        {"unhandled cuda error", {api::nccl, 1}},
        {"unhandled system error", {api::nccl, 2}, true},
        {"internal error - please report this issue to the nccl", {api::nccl, 3}},
        {"invalid argument (run with nccl_debug", {api::nccl, 4}},
        {"invalid usage", {api::nccl, 5}, true},
        {"remote process exited or there was a network error", {api::nccl, 6}}};
    constexpr int everyday_codes[] = {1,   2,   3,   4,   7,   8,   31,  103, 207, 208, 210, 211,
                                      301, 302, 303, 600, 709, 716, 800, 801, 802, 909, 999};
    for (const auto& entry : detail::cuda_codes) {
      const std::string message(runtime_message(entry.code));
      if (entry.code == 0 || message.empty()) continue;
      const bool everyday = std::count(std::begin(everyday_codes), std::end(everyday_codes), entry.code) > 0;
      all.push_back({message, {api::runtime, entry.code}, everyday});
    }
    std::stable_sort(all.begin(), all.end(),
                     [](const phrase& a, const phrase& b) { return a.text.size() > b.text.size(); });
    return all;
  }();
  return phrases;
}

recognised_error cuda_error(int code, bool driver) {
  if (!detail::find_catalogue_entry(code, driver) && detail::find_catalogue_entry(code, !driver)) {
    driver = !driver;
  }
  return {driver ? api::driver : api::runtime, code};
}

std::string stem_of(string_view squashed) {
  const auto drop = [&](string_view prefix) {
    if (starts_with(squashed, prefix)) squashed.remove_prefix(prefix.size());
  };
  for (const auto& library : library_prefixes) drop(library.first);
  for (string_view prefix : {"cuda", "status", "error"}) drop(prefix);
  return std::string(squashed);
}

const std::vector<known_name>& known_names() {
  static const std::vector<known_name> names = [] {
    std::vector<known_name> all;
    const auto learn = [&](api which, int code, const char* name) {
      if (!name) return;
      // cuDNN 9 kept names of cuDNN 8 under new numbers. The later entry is the likelier meaning.
      remove_where(all, [&](const known_name& older) { return older.spelling == name; });
      all.push_back({{which, code}, name, lower(name), squash(name), stem_of(squash(name))});
    };
    for (const auto& entry : detail::cuda_codes) {
      learn(api::runtime, entry.code, entry.runtime_name);
      learn(api::driver, entry.code, entry.driver_name);
    }
    for (const auto& entry : detail::library_statuses) {
      learn(entry.source, entry.code, entry.name);
    }
    return all;
  }();
  return names;
}

const known_name* find_name(string_view lowered) {
  static const auto index = [] {
    std::unordered_map<string_view, const known_name*> all;
    for (const known_name& name : known_names()) all.emplace(name.lowered, &name);
    return all;
  }();
  const auto found = index.find(lowered);
  return found == index.end() ? nullptr : found->second;
}

string_view runtime_message(int code) {
  static const auto messages = [] {
    std::unordered_map<int, std::string> all;
    for (const auto& entry : detail::cuda_codes) {
      if (!entry.runtime_name || entry.code > cudaErrorUnknown) continue;
      const auto status = static_cast<cudaError_t>(entry.code);
      if (string_view(cudaGetErrorName(status)) != entry.runtime_name) continue;
      all.emplace(entry.code, lower(unquoted(cudaGetErrorString(status))));
    }
    return all;
  }();
  const auto found = messages.find(code);
  return found == messages.end() ? string_view() : found->second;
}

std::vector<std::string> near_error_names(const std::string& text) {
  constexpr size_t shortest = 4, longest = 80, most = 5;
  const std::string squashed = squash(text);
  const std::string stem = stem_of(squashed);
  if (stem.size() < shortest || stem.size() > longest) return {};

  // The stem decides what is near. The whole name then puts the API that was typed first.
  std::vector<std::pair<size_t, std::string>> ranked;
  for (const known_name& name : known_names()) {
    const size_t whole = edit_distance(squashed, name.squashed);
    const size_t slips = std::min(whole, edit_distance(stem, name.stem));
    const bool misspelt = slips <= std::min<size_t>(3, stem.size() / 4);
    if (!misspelt && !contains(name.stem, stem)) continue;
    const bool other_style = contains(text, "_") != contains(name.spelling, "_");
    ranked.emplace_back((misspelt ? slips : 4) * 1000 + whole * 2 + other_style, name.spelling);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(most, ranked.size()); ++i) names.push_back(ranked[i].second);
  return names;
}

}  // namespace cuguard::cli::pasted
