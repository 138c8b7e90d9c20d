// Streams and events.
#include <algorithm>

#include "driver/host_function.hpp"
#include "runtime/call.hpp"

using namespace sim;
using namespace sim::driver;
using namespace sim::runtime;

namespace {

constexpr int greatest_priority = -5;

/// The host cannot wait for, or ask about, an event that exists only in a capture.
event& event_outside_capture(cudaEvent_t handle) {
  event& marker = find_event(handle);
  if (marker.recording) spoil(*marker.recording, cudaErrorCapturedEvent);
  require_safe_call();
  return marker;
}

double time_of(cudaEvent_t handle) {
  const event& marker = find_event(handle);
  require(!marker.recording, cudaErrorCapturedEvent);
  require(marker.time && (marker.flags & cudaEventDisableTiming) == 0, cudaErrorInvalidResourceHandle);
  require(marker.recorded.in->completed >= marker.recorded.count, cudaErrorNotReady);
  return *marker.time;
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* made) {
  return call(__func__, [&] { out(made) = create_stream(current_context(), cudaStreamDefault, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* made, unsigned flags) {
  return call(__func__, [&] { out(made) = create_stream(current_context(), flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* made, unsigned flags, int priority) {
  return call(__func__, [&] {
    out(made) = create_stream(current_context(), flags, std::clamp(priority, greatest_priority, 0));
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call(__func__, [&] {
    current_context();
    if (least != nullptr) *least = 0;
    if (greatest != nullptr) *greatest = greatest_priority;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t on) {
  return call(__func__, [&] { destroy_stream(on); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t on) {
  return call(__func__, [&] { wait_for(synchronization_point(find_stream(on))); });
}

cudaError_t cudaStreamQuery(cudaStream_t on) {
  return call(__func__, [&] { require(poll(covered_by(find_stream(on))), cudaErrorNotReady); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t on, cudaEvent_t marker, unsigned flags) {
  if (flags != 0) die("external event nodes in graphs are not supported");
  return call(__func__, [&] { wait_for_event(find_stream(on), find_event(marker)); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t on, unsigned* flags) {
  return call(__func__, [&] { out(flags) = find_stream(on).flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t on, int* priority) {
  return call(__func__, [&] { out(priority) = find_stream(on).priority; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t on, int* ordinal) {
  return call(__func__, [&] { out(ordinal) = find_stream(on).owner->gpu.ordinal; });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t on, cudaHostFn_t function, void* data) {
  return call(__func__, [&] {
    require(function != nullptr);
    stream& target = find_stream(on);
    enqueue(target, host_function_call(function, data));
    if (!target.recording && !target.queue.empty()) target.queue.back().is_host_function = true;
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* made) {
  return call(__func__, [&] { out(made) = create_event(current_context(), cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* made, unsigned flags) {
  return call(__func__, [&] { out(made) = create_event(current_context(), flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t marker) {
  return call(__func__, [&] { destroy_event(marker); });
}

cudaError_t cudaEventRecord(cudaEvent_t marker, cudaStream_t on) {
  return call(__func__, [&] { record(find_event(marker), find_stream(on)); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t marker) {
  return call(__func__, [&] { wait_for(event_outside_capture(marker).recorded); });
}

cudaError_t cudaEventQuery(cudaEvent_t marker) {
  return call(__func__, [&] { require(poll({event_outside_capture(marker).recorded}), cudaErrorNotReady); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call("cudaEventElapsedTime",
              [&] { out(milliseconds) = static_cast<float>(1e3 * (time_of(end) - time_of(start))); });
}

#if CUDART_VERSION < 13000 && !defined(cudaEventElapsedTime)
cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}
#endif

cudaError_t cudaStreamSynchronize_ptsz(cudaStream_t on) { return cudaStreamSynchronize(per_thread(on)); }
cudaError_t cudaStreamQuery_ptsz(cudaStream_t on) { return cudaStreamQuery(per_thread(on)); }
cudaError_t cudaStreamWaitEvent_ptsz(cudaStream_t on, cudaEvent_t marker, unsigned flags) {
  return cudaStreamWaitEvent(per_thread(on), marker, flags);
}
cudaError_t cudaStreamGetFlags_ptsz(cudaStream_t on, unsigned* flags) {
  return cudaStreamGetFlags(per_thread(on), flags);
}
cudaError_t cudaStreamGetPriority_ptsz(cudaStream_t on, int* priority) {
  return cudaStreamGetPriority(per_thread(on), priority);
}
cudaError_t cudaStreamGetDevice_ptsz(cudaStream_t on, int* ordinal) {
  return cudaStreamGetDevice(per_thread(on), ordinal);
}
cudaError_t cudaLaunchHostFunc_ptsz(cudaStream_t on, cudaHostFn_t function, void* data) {
  return cudaLaunchHostFunc(per_thread(on), function, data);
}
cudaError_t cudaEventRecord_ptsz(cudaEvent_t marker, cudaStream_t on) {
  return cudaEventRecord(marker, per_thread(on));
}

}  // extern "C"
