// Streams, events and graph capture. Work runs only when something waits for it, so that a test which
// forgets to wait sees stale data every time, rather than once in a while. side_by_side.hpp has another way.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <set>
#include <thread>
#include <vector>

namespace sim::driver {

struct context;
struct stream;

/// Returns the seconds that it would take, or throws the cuda_error that breaks the context.
using work = std::function<double()>;

/// Thrown by work that is to be run again.
struct has_paused {
  bool is_on_host = false;  // a host function, which goes on meanwhile
};

/// Whether the work that is running may throw has_paused.
bool may_pause();

/// The point in a stream after its first `count` operations.
struct position {
  std::shared_ptr<stream> in;
  std::uint64_t count = 0;
};

/// What blocks take of a multiprocessor.
struct resources {
  int blocks = 0, warps = 0, registers = 0, shared = 0;
};

struct footprint {
  std::uint64_t blocks = 0;  // 0 for a copy, and all else that is no kernel
  resources of_one;
};

struct operation {
  work run;
  std::vector<position> after;
  double submitted = 0;
  footprint needs;
  std::uint64_t number = 0;  // in the order of submission
  bool is_host_function = false;
  bool is_on_host = false;      // as it said when it paused
  std::uint64_t issued = 0;     // in the order of leaving the hardware queues; 0 until then
  std::vector<int> resident{};  // its blocks on each multiprocessor, while it has paused
};

/// Work in an order that satisfies all of its dependencies.
using graph = std::vector<work>;

struct capture {
  cudaStreamCaptureMode mode{};
  std::thread::id thread;
  const stream* origin = nullptr;
  bool invalidated = false;
  bool ended = false;
  graph nodes;
};

struct stream : std::enable_shared_from_this<stream> {
  context* owner = nullptr;  // null once the device has been reset
  unsigned flags = cudaStreamDefault;
  int priority = 0;
  int serial = 0;  // within its context
  std::deque<operation> queue;
  std::uint64_t completed = 0;
  std::uint64_t polled = 0;
  double clock = 0;  // when the last completed operation ended, in modelled seconds
  bool destroyed = false;
  std::shared_ptr<capture> recording;
  std::set<std::size_t> captured_before;  // the nodes that its next captured operation depends on

  position end() { return {shared_from_this(), completed + queue.size()}; }
};

struct event {
  context* owner = nullptr;
  unsigned flags = cudaEventDefault;
  position recorded;
  std::shared_ptr<double> time;
  std::shared_ptr<capture> recording;
  std::set<std::size_t> captured_before;
};

cudaStream_t create_stream(context& in, unsigned flags, int priority);
void destroy_stream(cudaStream_t handle);
/// Resolves the default streams too. Throws 400 for a stale handle, and the context's sticky error.
stream& find_stream(cudaStream_t handle);

/// Queues work, or adds it to the graph that the stream is capturing.
void enqueue(stream& on, work run, std::vector<position> after = {}, footprint needs = {});
bool is_pending(const position& end);
/// Runs everything up to a position. Throws the context's sticky error.
void wait_for(const position& end);
/// False the first time that it is asked about unfinished work. After that it runs the work, so that polling
/// ends, and is false only while a kernel waits for a flag or a host function is blocked.
bool poll(const std::vector<position>& ends);
/// The ends of all that a query or a synchronisation of this stream covers. Queues nothing.
std::vector<position> covered_by(stream& on);
/// One position that follows them all.
position synchronization_point(stream& on);
void synchronize(context& in);

cudaEvent_t create_event(context& in, unsigned flags);
void destroy_event(cudaEvent_t handle);
event& find_event(cudaEvent_t handle);
void record(event& marker, stream& on);
void wait_for_event(stream& on, const event& marker);

void begin_capture(stream& on, cudaStreamCaptureMode mode);
graph end_capture(stream& on);
void capture_work(stream& on, work run);
void capture_wait(stream& on, const event& marker);
/// Invalidates a capture, and throws `code`.
[[noreturn]] void spoil(capture& broken, cudaError_t code);
/// The capture that using this stream would disturb, if it is the legacy stream; else null.
capture* implicit_capture(const stream& on);
/// Throws 900, and invalidates the captures concerned, if a call that may synchronise is forbidden now.
void require_safe_call();

}  // namespace sim::driver
