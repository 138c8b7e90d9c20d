// Around the calls that create, destroy or wait for a stream.
#pragma once

#include "turns.hpp"

CUGUARD_DETAIL_BEGIN

/// Whether a stream that has just been created shares a hardware queue that a scan may be blocking: one that
/// was submitted while its own stream was the only one, behind a kernel that may wait for the newcomer.
inline bool is_behind_a_scan(cudaStream_t stream) {
  const sanitizer_scope scope;
  if (!scope.is_on()) return false;
  const last_error_keeper kept;
  const int device = current_ordinal();
  device_scanner& scanner = scanner_of(*locked_state(), device);
  bool is_legacy_busy = false;
  {
    const locked_state state;
    const std::size_t busy = scanner.lanes.busy_beside(0, *scanner.log).size();
    if (busy == 0 || !scanner.streams.may_share(state->hardware_queues)) return false;
    is_legacy_busy = scanner.lanes.busy_beside(stream_key(cudaStreamLegacy), *scanner.log).size() < busy;
  }
  const relaxed_capture relaxed;
  // A blocking stream waits for the legacy one anyway, and an event in it would block yet another queue.
  unsigned flags = 0;
  if (!succeeded(cudaStreamGetFlags(stream, &flags)) || (is_legacy_busy && flags != cudaStreamNonBlocking))
    return false;
  cudaEvent_t event = nullptr;
  if (!succeeded(cudaEventCreateWithFlags(&event, cudaEventDisableTiming))) return false;
  const bool is_behind =
      succeeded(cudaEventRecord(event, stream)) &&
      ask_briefly(a_moment, [&] { return clear_if_failed(cudaEventQuery(event)); }) == cudaErrorNotReady;
  clear_if_failed(cudaEventDestroy(event));
  return is_behind;
}

/// `create` has just made `*made`, and is called again until that is a stream that can run.
template <class... Rest>
void renew_blocked_stream(cudaError_t (*create)(cudaStream_t*, Rest...), cudaStream_t* made, Rest... rest) {
  cudaStream_t& stream = *made;
  for (u64 tries = 1; tries < sanitizer().hardware_queues && is_behind_a_scan(stream); ++tries) {
    const last_error_keeper kept;
    cudaStream_t blocked = stream;
    if (!succeeded(create(made, rest...))) return static_cast<void>(stream = blocked);
    clear_if_failed(cudaStreamDestroy(blocked));
  }
}

inline u64 latest_ticket() {
  const sanitizer_scope scope;
  return scope.is_on() ? locked_state()->tickets : 0;
}

/// After a hooked call has created, destroyed or waited for a stream; null stands for the whole device.
inline void note_stream(call_role role, cudaStream_t stream, u64 ticket) {
  const sanitizer_scope scope;
  if (!scope.is_on()) return;
  const last_error_keeper kept;
  const int device = current_ordinal();
  device_scanner& scanner = scanner_of(*locked_state(), device);
  if (role == call_role::stream_creation)
    return locked_state(), scanner.streams.note_created(number_of(stream));
  if (role == call_role::stream_destruction)
    return locked_state(), scanner.streams.note_destroyed(number_of(stream));
  note_wait(scanner, stream_key(stream), ticket);
}

CUGUARD_DETAIL_END
