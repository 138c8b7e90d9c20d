// The state that all runtime copies in a process share, as they share one real driver.
// One lock guards all of it, and is held for the whole of each runtime call.
#pragma once

#include <mutex>

#include "driver/gpu_models.hpp"
#include "driver/memory.hpp"
#include "driver/module.hpp"
#include "driver/settings.hpp"
#include "driver/stream.hpp"

namespace sim::driver {

struct device;

struct context {
  explicit context(device& on) : gpu(on), legacy(add_stream()) {}

  std::shared_ptr<stream> add_stream();
  void require_healthy() const { require(sticky == cudaSuccess, sticky); }
  [[nodiscard]] std::size_t free_bytes() const;

  device& gpu;
  cudaError_t sticky = cudaSuccess;
  std::size_t used_bytes = 0;
  int streams_made = 0;
  std::string last_freed;                        // its contents, for the next allocation of that size
  std::vector<char> shared_memory;               // as the last kernel left it
  std::vector<std::shared_ptr<stream>> streams;  // also the default ones, and destroyed ones with work left
  std::shared_ptr<stream> legacy;
  std::map<std::thread::id, std::shared_ptr<stream>> per_thread;
  std::map<const registered_module*, loaded_module> modules;
};

struct device {
  int ordinal = 0;
  int slot = 0;  // its place in the machine, which CUDA_VISIBLE_DEVICES does not change
  gpu_model model{};
  std::unique_ptr<context> primary;
  bool unavailable = false;  // after a reset that did not recover from a fault

  [[nodiscard]] int attribute(cudaDeviceAttr which) const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string pci_bus_id() const;
  [[nodiscard]] std::size_t total_memory() const;
  [[nodiscard]] double bytes_per_second() const;
};

/// A number that is never given out again, so a stale handle is always noticed.
void* new_handle();

template <class Handle, class Object, cudaError_t Stale = cudaErrorInvalidResourceHandle>
struct handle_table {
  Handle add(std::shared_ptr<Object> object) {
    return objects.emplace(static_cast<Handle>(new_handle()), std::move(object)).first->first;
  }
  const std::shared_ptr<Object>& find(Handle handle) const {
    const auto found = objects.find(handle);
    require(found != objects.end(), Stale);
    return found->second;
  }
  void remove(Handle handle) { require(objects.erase(handle) == 1, Stale); }

  std::map<Handle, std::shared_ptr<Object>> objects;
};

struct machine {
  settings config;
  bool started = false;
  bool forked = false;
  bool launch_blocking = false;
  std::deque<device> devices;
  std::map<std::uint64_t, std::unique_ptr<allocation>> allocations;
  handle_table<cudaStream_t, stream> streams;
  handle_table<cudaEvent_t, event> events;
  handle_table<cudaGraph_t, graph, cudaErrorInvalidValue> graphs;
  handle_table<cudaGraphExec_t, graph, cudaErrorInvalidValue> executable_graphs;
  std::set<std::pair<const device*, const device*>> peer_links;  // the first may access the second
  double host_clock = 0;
  std::size_t peak_bytes = 0;
  long launches = 0;
  std::uint64_t operations = 0;
  std::uint64_t issued_operations = 0;
  int polls = 0;            // since work was last submitted
  bool is_awaited = false;  // the host blocks until the deferred work that is running has ended

  [[nodiscard]] std::size_t used_bytes() const;
};

struct thread_state {
  unsigned generation = 0;
  int current_device = 0;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
};

// These are never destroyed, so they still work while the program's static objects are.
std::mutex& the_lock();
machine& the_machine();
thread_state& this_thread();

/// Goes up with each reset, so that every thread can forget its state of the machine before.
unsigned generation();
void replace_machine(std::string_view more_settings);

/// Finds the devices on first use. Returns the error that keeps the machine from starting, if any.
cudaError_t start();

device& find_device(int ordinal);
/// Both create the context if there is none, and throw its sticky error.
context& context_of(device& gpu);
context& current_context();
/// The current one, for the few queries that still work after a fault.
context& context_for_query();
void destroy_context(device& gpu);

/// Traces a runtime call. Returns the error that fail-call has in store for it, if any.
cudaError_t note_call(const char* name, bool from_drop_in, bool may_fail);
/// Tells the driver that the drop-in libcudart is loaded.
void attach_drop_in();

}  // namespace sim::driver
