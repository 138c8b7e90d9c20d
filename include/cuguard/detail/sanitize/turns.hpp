// Keeps scans in the order of the program's streams, without putting them there. A scan in such a stream
// could not be taken back, and would hold up for ever what a running kernel waits for, if it found no room or
// blocked a hardware queue. So the host waits for the stream, and then for the scan in the sanitizer's own.
// If either takes too long, the program goes ahead without it.
#pragma once

#include "late_scans.hpp"

CUGUARD_DETAIL_BEGIN

inline bool is_blocking(cudaStream_t stream) {
  const relaxed_capture relaxed;
  unsigned flags = 0;
  return !succeeded(cudaStreamGetFlags(stream, &flags)) || flags != cudaStreamNonBlocking;
}

/// For a call that may name no stream, or come with another device current.
inline bool can_await(const device_scanner& scanner, cudaStream_t stream) {
  return stream && scanner.ordinal == current_ordinal() && state_of_stream(stream) == stream_state::running;
}

/// Waits for what is in the stream, and makes the scan that is owed there. Returns the runtime's last answer.
inline int catch_up(device_scanner& scanner, cudaStream_t stream) {
  const u64 key = stream_key(stream, scanner.ordinal);
  long patience = two_seconds;
  u64 ticket = 0;
  {
    const locked_state state;
    ticket = state->tickets;
    for (const open_work& each : state->open) {
      if (each.job && each.stream == key) patience = each.patience;
    }
  }
  const int status = await_stream(stream, scanner.for_streams, patience);
  if (status == 0) note_wait({scanner.ordinal, key, ticket});
  return status;
}

/// Before a copy or a memset writes to the allocation at `address`, or a free takes it away.
inline void make_way_for_change(u64 address, cudaStream_t stream, bool is_free = false) {
  const auto is_changed = [&](const scan_region& owed) {
    return address - owed.base < owed.size && (is_free || owed.time != scan_time::never);
  };
  device_scanner* scanner = nullptr;
  {
    const locked_state state;
    for (const open_work& each : state->open) {
      for (unsigned i = 0; each.job && i < each.job->region_count; ++i) {
        if (is_changed(each.job->regions[i])) scanner = each.scanner;
      }
    }
  }
  if (!scanner) return;
  const last_error_keeper kept;
  if (can_await(*scanner, stream)) catch_up(*scanner, stream);
  write_off_if(*locked_state(), is_changed);
}

/// One launch, copy, allocation or free. Threads that share a stream take their turns in it one by one.
class stream_turn : uncopyable {
 public:
  /// With a null stream the job belongs to none, and waits for nothing.
  stream_turn(scan_job& job, cudaStream_t stream) : job_(job), stream_(stream) {}
  ~stream_turn() {
    if (scanner_) locked_state()->open[slot_] = {};
  }

  /// Without a scanner the job only gets its ticket.
  void take(device_scanner* scanner, scan_purpose purpose) {
    const u64 key = scanner ? stream_key(stream_, scanner->ordinal) : 0;
    {
      const locked_state state;
      begin_job(*state, job_, purpose, stream_);
      if (!scanner) return;
      scanner_ = scanner;
      list<open_work>& open = state->open;
      while (slot_ < open.size() && open[slot_].ticket != 0) ++slot_;
      if (slot_ == open.size()) open.push_back({});
      open[slot_] = {job_.subject.ticket, job_.subject.lane, key, scanner, nullptr, 0, 0};
    }
    // Another thread's own launch may block, so this too has an end.
    if (key != 0)
      ask_for(half_a_minute, [&] { return is_behind_another(key) ? cudaErrorNotReady : cudaSuccess; });
    job_.subject.settled = settled_ticket(*locked_state(), job_.subject.lane);
  }

  /// Returns 0 once all that the program's work has to follow has ended.
  int await_earlier_work() const {
    if (!stream_) return 0;
    const int status = catch_up(*scanner_, stream_);
    const scan_purpose purpose = job_.subject.purpose;
    const bool is_gpu_work = purpose == scan_purpose::launch || purpose == scan_purpose::copy;
    return status == 0 && is_gpu_work ? await_implicit_order() : status;
  }

  bool is_beside_owed_scan() const {
    const locked_state state;
    bool is_owed = false;
    for (const open_work& each : state->open) is_owed = is_owed || (each.job && each.scanner == scanner_);
    return is_owed;
  }

  /// Ends the turn of a launch that is still running.
  void owe_scan(long patience) {
    job_.subject.is_late = true;
    auto* const owed = new scan_job(job_);
    const locked_state state;
    state->open[slot_].job = owed;
    state->open[slot_].launched = ++state->tickets;
    state->open[slot_].patience = patience;
    scanner_ = nullptr;
  }

 private:
  bool is_behind_another(u64 key) const {
    const locked_state state;
    bool is_behind = false;
    for (const open_work& each : state->open)
      is_behind = is_behind || (each.stream == key && !each.job && each.ticket < job_.subject.ticket);
    return is_behind;
  }

  /// The legacy stream and the blocking ones wait for each other, which only work in the stream shows. An
  /// event needs no room, and waits for just what the program's own work is about to.
  int await_implicit_order() const {
    if (!is_blocking(stream_)) return 0;
    const relaxed_capture relaxed;
    const u64 ticket = locked_state()->tickets;
    cudaEvent_t event = nullptr;
    int status = clear_if_failed(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    if (status != 0) return status;
    status = clear_if_failed(cudaEventRecord(event, stream_));
    if (status == 0)
      status =
          scanner_->for_streams.await(two_seconds, [&] { return clear_if_failed(cudaEventQuery(event)); });
    clear_if_failed(cudaEventDestroy(event));
    if (status == 0) note_end({scanner_->ordinal, stream_key(cudaStreamLegacy, scanner_->ordinal), ticket});
    return status;
  }

  scan_job& job_;
  cudaStream_t stream_;
  device_scanner* scanner_ = nullptr;  ///< null unless it holds a slot
  std::size_t slot_ = 0;
};

CUGUARD_DETAIL_END
