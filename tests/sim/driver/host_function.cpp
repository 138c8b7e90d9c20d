#include "driver/host_function.hpp"

#include <chrono>
#include <future>

namespace sim::driver {
namespace {

/// Enough for a function that does not block, even on a busy machine.
constexpr std::chrono::milliseconds time_to_return{100};

thread_local bool runs_host_function = false;

/// Returns once the thread is running. It is detached, since the program may exit while it is blocked.
std::shared_future<void> start_host_thread(cudaHostFn_t function, void* data) {
  std::promise<void> start;
  std::promise<void> end;
  const std::future<void> started = start.get_future();
  std::shared_future<void> ended = end.get_future();
  std::thread([function, data, start = std::move(start), end = std::move(end)]() mutable {
    runs_host_function = true;
    start.set_value();
    function(data);
    runs_host_function = false;
    end.set_value();
  }).detach();
  started.wait();
  return ended;
}

}  // namespace

work host_function_call(cudaHostFn_t function, void* data) {
  return [function, data, ended = std::shared_future<void>()]() mutable {
    if (!ended.valid()) {
      ended = start_host_thread(function, data);
      ended.wait_for(time_to_return);
    }
    if (!may_pause()) ended.wait();
    if (ended.wait_for(std::chrono::seconds(0)) != std::future_status::ready) throw has_paused{true};
    return 0.0;
  };
}

bool is_in_host_function() { return runs_host_function; }

}  // namespace sim::driver
