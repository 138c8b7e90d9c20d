// Around the calls that wait for streams and events, order them, or end them.
#pragma once

#include "late_scans.hpp"

CUGUARD_DETAIL_BEGIN

inline cudaStream_t or_default(cudaStream_t named, bool is_per_thread) {
  return named ? named : is_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
}

constexpr bool concerns_order(call_role role) {
  return is_wait(role) || role == call_role::stream_query || role == call_role::event_query ||
         role == call_role::stream_destruction;
}

/// Each such call has its own, so that it is known which of two came first.
inline u64 new_ticket() {
  const sanitizer_scope scope;
  return scope.is_on() ? ++locked_state()->tickets : 0;
}

/// After such a call has succeeded. `ticket` was drawn before it.
inline void note_order(const call_record& call, bool is_per_thread, u64 ticket) {
  const sanitizer_scope scope;
  if (!scope.is_on()) return;
  const last_error_keeper kept;
  const int device = current_ordinal();
  const auto event = [&](int index) { return number_of(call.arguments[index].address()); };
  const auto handle = [&](int index) {
    return or_default(static_cast<cudaStream_t>(call.arguments[index].address()), is_per_thread);
  };
  const auto stream = [&](int index) { return stream_key(handle(index), device); };
  // Under capture a record or a wait orders only the graph's nodes.
  const auto is_running = [&](int index) { return state_of_stream(handle(index)) == stream_state::running; };
  switch (call.role) {
    case call_role::device_wait:
      return note_wait({device, 0, ticket});
    case call_role::stream_wait:
    case call_role::stream_query:
      return note_wait({device, stream(0), ticket});
    case call_role::event_wait:
    case call_role::event_query:
      return note_wait({device, event(0), ticket});
    case call_role::event_record: {
      const bool is_real = is_running(1);
      const locked_state state;
      for (order_link& each : state->links) each = each.to == event(0) ? order_link{} : each;
      if (is_real) add_link(*state, {stream(1), event(0), ticket});
      return;
    }
    case call_role::stream_destruction: {
      // A later stream may get the same handle. No handle is odd.
      const u64 gone = stream(0);
      const u64 orphan = scrambled(ticket) | 1;
      return for_each_awaited_key(*locked_state(), [&](u64& key) { key = key == gone ? orphan : key; });
    }
    default:
      if (contains(call.name, "StreamWaitEvent") && is_running(0))
        add_link(*locked_state(), {event(1), stream(0), ticket});
  }
}

CUGUARD_DETAIL_END
