#include "driver/settings.hpp"

#include <algorithm>
#include <charconv>

#include "support.hpp"

namespace sim::driver {
namespace {

template <class Number>
Number parse(const std::string& text) {
  Number value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc() || *end != '\0' || value < 0) die("expected a number, not '" + text + "'");
  return value;
}

int choose(const std::string& value, std::initializer_list<std::string_view> choices) {
  const auto* found = std::find(choices.begin(), choices.end(), value);
  if (found != choices.end()) return static_cast<int>(found - choices.begin());
  std::string message = "unknown setting value '" + value + "'; expected one of";
  for (const std::string_view choice : choices) message.append(" ").append(choice);
  die(message);
}

bool parse_switch(const std::string& value) { return choose(value, {"0", "1", "off", "on"}) % 2 == 1; }

void set_unsupported(settings& s, const std::string& list) {
  s.memory_pools = s.managed = s.concurrent_managed = s.cooperative = true;
  bool* const features[] = {&s.memory_pools, &s.managed, &s.concurrent_managed, &s.cooperative};
  if (list == "none") return;
  for (const std::string& name : split(list, ',')) {
    *features[choose(name, {"memory-pools", "managed", "concurrent-managed", "cooperative"})] = false;
  }
}

void set_failing_call(settings& s, const std::string& value) {
  const std::vector<std::string> parts = split(value, ':');
  if (parts.size() != 2) die("expected fail-call=<n>:<code>, not '" + value + "'");
  s.calls_until_failure = parse<int>(parts[0]);
  s.call_failure = static_cast<cudaError_t>(parse<int>(parts[1]));
}

void set_one(settings& s, const std::string& key, const std::string& value) {
  if (key == "gpus") {
    s.gpus.clear();
    for (const std::string& gpu : split(value, ',')) s.gpus.push_back(parse_capability(gpu));
  } else if (key == "driver") {
    s.driver = parse<int>(value);
  } else if (key == "name") {
    s.name = value;
    std::replace(s.name.begin(), s.name.end(), '_', ' ');
  } else if (key == "bad-config") {
    s.bad_config = choose(value, {"9", "1"}) == 0 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue;
  } else if (key == "no-image") {
    const cudaError_t codes[] = {cudaErrorNoKernelImageForDevice, cudaErrorInvalidDeviceFunction,
                                 cudaErrorSymbolNotFound};
    s.no_image = codes[choose(value, {"209", "98", "500"})];
  } else if (key == "unknown-kernel") {
    s.unknown_kernel =
        choose(value, {"400", "98"}) == 0 ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction;
  } else if (key == "fault-returned") {
    s.fault_is_returned_once = choose(value, {"once", "always"}) == 0;
  } else if (key == "queries-survive-fault") {
    s.queries_survive_fault = parse_switch(value);
  } else if (key == "reset-recovers") {
    s.reset_recovers = parse_switch(value);
  } else if (key == "refusal-ends-capture") {
    s.refusal_ends_capture = parse_switch(value);
  } else if (key == "registers") {
    s.registers = parse<int>(value);
  } else if (key == "jit") {
    s.jit = parse_switch(value);
  } else if (key == "init-error") {
    s.init_error = static_cast<cudaError_t>(parse<int>(value));
  } else if (key == "memory") {
    s.memory_mib = parse<int>(value);
  } else if (key == "l2") {
    s.l2_kib = parse<int>(value);
  } else if (key == "compute-mode") {
    const cudaComputeMode modes[] = {cudaComputeModeDefault, cudaComputeModeExclusiveProcess,
                                     cudaComputeModeProhibited};
    s.compute_mode = modes[choose(value, {"default", "exclusive-taken", "prohibited"})];
  } else if (key == "recycles-memory") {
    s.recycles_memory = parse_switch(value);
  } else if (key == "order") {
    s.order = static_cast<ptx::run_order>(choose(value, {"forward", "reversed", "shuffled"}));
  } else if (key == "watchdog") {
    s.watchdog = parse_switch(value);
  } else if (key == "unsupported") {
    set_unsupported(s, value);
  } else if (key == "reuse-addresses") {
    s.reuses_addresses = parse_switch(value);
  } else if (key == "busy") {
    s.is_busy = parse_switch(value);
  } else if (key == "concurrent") {
    s.is_concurrent = parse_switch(value);
  } else if (key == "in-order") {
    s.is_in_order = parse_switch(value);
  } else if (key == "peers") {
    s.peers = parse_switch(value);
  } else if (key == "device-bandwidth") {
    s.device_bandwidth = parse<double>(value);
  } else if (key == "host-bandwidth") {
    s.host_bandwidth = parse<double>(value);
  } else if (key == "pci") {
    s.pci = value;
  } else if (key == "fail-call") {
    set_failing_call(s, value);
  } else if (key == "fault") {
    s.injected = static_cast<fault>(
        choose(value, {"none", "no-op-launch", "zero-stores", "nan-stores", "flip-bit", "overrun",
                       "broken-h2d", "broken-d2h", "broken-d2d", "dropped-h2d", "dropped-d2h", "dropped-d2d",
                       "vanishing-peer", "discard-launches"}));
  } else if (key == "only") {
    s.only = value;
  } else {
    die("unknown setting '" + key + "'");
  }
}

}  // namespace

void settings::apply(std::string_view text) {
  for (const std::string& pair : split(text, ' ')) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) die("expected key=value, not '" + pair + "'");
    set_one(*this, pair.substr(0, equals), pair.substr(equals + 1));
  }
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find(separator, at), text.size());
    if (end > at) parts.emplace_back(text.substr(at, end - at));
    at = end + 1;
  }
  return parts;
}

int parse_capability(const std::string& text) {
  const std::vector<std::string> parts = split(text, '.');
  if (parts.size() != 2) die("expected a compute capability such as 8.0, not '" + text + "'");
  return parse<int>(parts[0]) * 10 + parse<int>(parts[1]);
}

bool environment_flag(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && std::strtol(value, nullptr, 10) == 1;
}

}  // namespace sim::driver
