#include "driver/machine.hpp"

#include <pthread.h>

#include "driver/host_function.hpp"

namespace sim::driver {
namespace {

machine* running_machine = nullptr;
unsigned machine_generation = 1;

settings settings_from_environment() {
  settings config;
  if (const char* text = std::getenv("CUGUARD_SIM")) config.apply(text);
  return config;
}

/// The list ends at the first entry that is not the index of a device.
std::vector<int> visible_slots(std::size_t installed) {
  std::vector<int> slots;
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (list == nullptr) {
    while (slots.size() < installed) slots.push_back(static_cast<int>(slots.size()));
    return slots;
  }
  for (const std::string& entry : split(list, ',')) {
    char* end = nullptr;
    const unsigned long slot = std::strtoul(entry.c_str(), &end, 10);
    if (*end != '\0' || slot >= installed) break;
    slots.push_back(static_cast<int>(slot));
  }
  return slots;
}

void after_fork_in_child() {
  if (running_machine != nullptr && running_machine->started) running_machine->forked = true;
  the_lock().unlock();
}

template <class Container, class Predicate>
void erase_where(Container& all, Predicate doomed) {
  for (auto at = all.begin(); at != all.end();) at = doomed(*at) ? all.erase(at) : std::next(at);
}

}  // namespace

std::mutex& the_lock() {
  if (is_in_host_function()) die("runtime calls from host functions are not supported");
  static std::mutex* const lock = [] {
    pthread_atfork([] { the_lock().lock(); }, [] { the_lock().unlock(); }, after_fork_in_child);
    return new std::mutex;
  }();
  return *lock;
}

machine& the_machine() {
  if (running_machine == nullptr) {
    running_machine = new machine;
    running_machine->config = settings_from_environment();
  }
  return *running_machine;
}

thread_state& this_thread() {
  thread_local thread_state state;
  if (state.generation != machine_generation) state = {machine_generation};
  return state;
}

unsigned generation() { return machine_generation; }

void replace_machine(std::string_view more_settings) {
  for (device& gpu : the_machine().devices) destroy_context(gpu);
  delete running_machine;
  running_machine = nullptr;
  ++machine_generation;
  settings& config = the_machine().config;
  config.apply("fault=none only= fail-call=0:0");
  config.apply(more_settings);
}

cudaError_t start() {
  machine& m = the_machine();
  if (m.forked) return cudaErrorInitializationError;
  if (m.config.init_error != cudaSuccess) return m.config.init_error;
  if (!m.started) {
    m.started = true;
    m.launch_blocking = environment_flag("CUDA_LAUNCH_BLOCKING");
    for (const int slot : visible_slots(m.config.gpus.size())) {
      const int capability = m.config.gpus[static_cast<std::size_t>(slot)];
      m.devices.push_back({static_cast<int>(m.devices.size()), slot, find_model(capability), nullptr});
    }
  }
  return m.devices.empty() ? cudaErrorNoDevice : cudaSuccess;
}

void* new_handle() {
  static std::uint64_t last = 0x51000000;
  return pointer_to(last += 16);
}

std::size_t machine::used_bytes() const {
  std::size_t total = 0;
  for (const device& gpu : devices) total += gpu.primary ? gpu.primary->used_bytes : 0;
  return total;
}

std::shared_ptr<stream> context::add_stream() {
  streams.push_back(std::make_shared<stream>());
  streams.back()->owner = this;
  streams.back()->serial = streams_made++;
  return streams.back();
}

std::size_t context::free_bytes() const {
  return gpu.total_memory() - std::min(used_bytes, gpu.total_memory());
}

device& find_device(int ordinal) {
  std::deque<device>& devices = the_machine().devices;
  require(static_cast<std::size_t>(ordinal) < devices.size(), cudaErrorInvalidDevice);
  return devices[static_cast<std::size_t>(ordinal)];
}

context& context_of(device& gpu) {
  if (!gpu.primary) {
    require(the_machine().config.compute_mode == cudaComputeModeDefault && !gpu.unavailable,
            cudaErrorDevicesUnavailable);
    gpu.primary = std::make_unique<context>(gpu);
  }
  gpu.primary->require_healthy();
  return *gpu.primary;
}

context& current_context() { return context_of(find_device(this_thread().current_device)); }

context& context_for_query() {
  const auto& primary = find_device(this_thread().current_device).primary;
  return primary && the_machine().config.queries_survive_fault ? *primary : current_context();
}

void destroy_context(device& gpu) {
  const context* doomed = gpu.primary.get();
  if (doomed == nullptr) return;
  machine& m = the_machine();
  gpu.unavailable = doomed->sticky != cudaSuccess && !m.config.reset_recovers;
  erase_where(m.allocations, [&](const auto& entry) { return &entry.second->owner == doomed; });
  erase_where(m.streams.objects, [&](const auto& entry) { return entry.second->owner == doomed; });
  erase_where(m.events.objects, [&](const auto& entry) { return entry.second->owner == doomed; });
  erase_where(m.peer_links, [&](const auto& link) { return link.first == &gpu || link.second == &gpu; });
  for (const auto& s : doomed->streams) {
    s->owner = nullptr;
    s->queue.clear();  // queued work holds other streams, which may hold this one
  }
  gpu.primary.reset();
}

}  // namespace sim::driver
