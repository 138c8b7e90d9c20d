#include "driver/stream.hpp"

#include <algorithm>

#include "driver/machine.hpp"
#include "driver/side_by_side.hpp"

namespace sim::driver {
namespace {

/// A real queue is finite too: the host blocks until the device has caught up.
constexpr std::size_t longest_queue = 4096;
constexpr int patient_polls = 100;

bool is_blocking(const stream& s) { return (s.flags & cudaStreamNonBlocking) == 0; }
double no_work() { return 0; }

/// Whether the host blocks until the work has ended, or goes on if it pauses.
enum class host { waits, goes_on };

bool run_until(const position& end, host caller);

bool can_overtake(const stream& s) {
  if (s.queue.empty() || s.queue.front().is_host_function) return false;
  return std::none_of(s.queue.front().after.begin(), s.queue.front().after.end(), is_pending);
}

void run_all_that_is_ready(const context& in) {
  for (const std::shared_ptr<stream>& other : in.streams) {
    while (can_overtake(*other) && run_until({other, other->completed + 1}, host::goes_on)) {
    }
  }
}

/// False if work has paused, which then stays at the front of its queue.
bool run_until(const position& end, host caller) {
  if (runs_side_by_side()) {
    finish_side_by_side(end);
    return true;
  }
  while (is_pending(end)) {
    stream& s = *end.in;
    const operation& next = s.queue.front();
    s.clock = std::max(s.clock, next.submitted);
    for (const position& earlier : next.after) {
      if (!run_until(earlier, caller)) return false;
      s.clock = std::max(s.clock, earlier.in->clock);
    }
    // A host function may hold its stream up for any time, so all work that need not wait for it comes first.
    if (next.is_host_function) run_all_that_is_ready(*s.owner);
    the_machine().is_awaited = caller == host::waits;
    try {
      if (s.owner->sticky == cudaSuccess) s.clock += next.run();
    } catch (const has_paused&) {
      return false;
    } catch (const cuda_error& kernel_fault) {
      s.owner->sticky = kernel_fault.code;
    }
    s.queue.pop_front();
    ++s.completed;
  }
  return true;
}

/// A host that goes on asking gives the GPU time for the work that it does not ask about.
void let_time_pass() {
  the_machine().polls = 0;
  for (const device& gpu : the_machine().devices) {
    if (gpu.primary) run_all_that_is_ready(*gpu.primary);
  }
}

/// Whether some of the unfinished work had not been asked about before.
bool note_first_poll(const std::vector<position>& ends) {
  bool is_first = false;
  for (const position& end : ends) {
    if (!is_pending(end) || end.in->polled > end.in->completed) continue;
    end.in->polled = end.count;
    is_first = true;
  }
  return is_first;
}

/// The legacy stream and the blocking streams wait for each other.
void add_implicit_order(stream& on, std::vector<position>& after) {
  if (capture* disturbed = implicit_capture(on)) spoil(*disturbed, cudaErrorStreamCaptureImplicit);
  if (!is_blocking(on)) return;
  const stream* legacy = on.owner->legacy.get();
  for (const auto& other : on.owner->streams) {
    if (other.get() == &on || other->queue.empty() || !is_blocking(*other)) continue;
    if (&on == legacy || other.get() == legacy) after.push_back(other->end());
  }
}

void forget_finished_streams(context& in) {
  const auto finished = [](const auto& s) { return s->destroyed && s->queue.empty(); };
  in.streams.erase(std::remove_if(in.streams.begin(), in.streams.end(), finished), in.streams.end());
}

}  // namespace

bool may_pause() { return runs_side_by_side() || !the_machine().is_awaited; }

cudaStream_t create_stream(context& in, unsigned flags, int priority) {
  require(flags <= cudaStreamNonBlocking);
  const std::shared_ptr<stream> made = in.add_stream();
  made->flags = flags;
  made->priority = priority;
  return the_machine().streams.add(made);
}

void destroy_stream(cudaStream_t handle) {
  const std::shared_ptr<stream> doomed = the_machine().streams.find(handle);
  doomed->owner->require_healthy();
  if (doomed->recording && doomed->recording->origin == doomed.get()) {
    doomed->recording->ended = true;
    for (const auto& member : doomed->owner->streams) {
      if (member->recording && member->recording->ended) member->recording.reset();
    }
  }
  doomed->destroyed = true;
  the_machine().streams.remove(handle);
  forget_finished_streams(*doomed->owner);
}

stream& find_stream(cudaStream_t handle) {
  if (handle == nullptr || handle == cudaStreamLegacy) return *current_context().legacy;
  if (handle == cudaStreamPerThread) {
    context& in = current_context();
    std::shared_ptr<stream>& own = in.per_thread[std::this_thread::get_id()];
    if (!own) own = in.add_stream();
    return *own;
  }
  stream& found = *the_machine().streams.find(handle);
  found.owner->require_healthy();
  return found;
}

bool is_pending(const position& end) {
  return end.in && end.in->owner != nullptr && end.in->completed < end.count;
}

void enqueue(stream& on, work run, std::vector<position> after, footprint needs) {
  if (on.recording) return capture_work(on, std::move(run));
  add_implicit_order(on, after);
  on.queue.push_back(
      {std::move(run), std::move(after), the_machine().host_clock, needs, ++the_machine().operations});
  the_machine().polls = 0;
  if (runs_side_by_side()) advance_side_by_side();
  if (on.queue.size() > longest_queue) run_until({on.shared_from_this(), on.completed + 1}, host::waits);
}

void wait_for(const position& end) {
  if (!end.in || end.in->owner == nullptr) return;
  run_until(end, host::waits);
  the_machine().host_clock = std::max(the_machine().host_clock, end.in->clock);
  end.in->owner->require_healthy();
}

bool poll(const std::vector<position>& ends) {
  if (runs_side_by_side()) advance_side_by_side();
  if (!the_machine().config.is_busy && !runs_side_by_side()) {
    if (++the_machine().polls == patient_polls) let_time_pass();
    if (note_first_poll(ends)) return false;
    for (const position& end : ends) run_until(end, host::goes_on);
  }
  if (std::any_of(ends.begin(), ends.end(), is_pending)) return false;
  for (const position& end : ends) wait_for(end);
  return true;
}

std::vector<position> covered_by(stream& on) {
  if (on.recording) spoil(*on.recording, cudaErrorStreamCaptureUnsupported);
  std::vector<position> ends{on.end()};
  if (&on == on.owner->legacy.get()) add_implicit_order(on, ends);
  require_safe_call();
  return ends;
}

position synchronization_point(stream& on) {
  if (covered_by(on).size() > 1) enqueue(on, no_work);
  return on.end();
}

void synchronize(context& in) {
  // Newest stream first: work that is not ordered should not happen to run in the order it was written.
  // A host function may hold its stream up for any time, so the others overtake it.
  for (const bool held_up_too : {false, true}) {
    for (auto s = in.streams.rbegin(); s != in.streams.rend(); ++s) {
      if (held_up_too || (*s)->queue.empty() || !(*s)->queue.front().is_host_function) wait_for((*s)->end());
    }
  }
  forget_finished_streams(in);
}

cudaEvent_t create_event(context& in, unsigned flags) {
  require(flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess));
  auto made = std::make_shared<event>();
  made->owner = &in;
  made->flags = flags;
  return the_machine().events.add(made);
}

void destroy_event(cudaEvent_t handle) {
  find_event(handle);
  the_machine().events.remove(handle);
}

event& find_event(cudaEvent_t handle) {
  event& found = *the_machine().events.find(handle);
  found.owner->require_healthy();
  return found;
}

void record(event& marker, stream& on) {
  require(marker.owner == on.owner, cudaErrorInvalidResourceHandle);
  require(!on.recording || !on.recording->invalidated, cudaErrorStreamCaptureInvalidated);
  if (!on.recording) {
    auto time = std::make_shared<double>();
    enqueue(on, [time, &on] {
      *time = on.clock;
      return 0.0;
    });
    marker.time = time;
    marker.recorded = on.end();
  }
  marker.recording = on.recording;
  marker.captured_before = on.captured_before;
}

void wait_for_event(stream& on, const event& marker) {
  if (on.recording || marker.recording) return capture_wait(on, marker);
  if (marker.recorded.in) enqueue(on, no_work, {marker.recorded});
}

}  // namespace sim::driver
