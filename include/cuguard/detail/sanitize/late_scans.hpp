// A launch that outlasts the host's patience is owed its second scan. It gets that once its stream is seen to
// be empty, unless guarded work has been at its buffers by then.
#pragma once

#include "scanning.hpp"

CUGUARD_DETAIL_BEGIN

/// Pins a job's allocations, unless one of them has gone.
inline bool pin_again(sanitizer_state& state, const scan_job& job, list<allocation*>& homes) {
  for (unsigned i = 0; i < job.region_count; ++i) {
    allocation*& home = homes.push_back(nullptr);
    resolve_pointer(state, job.regions[i].address, home);
    if (!home || home->serial != job.regions[i].serial) return false;
  }
  for (allocation* home : homes) ++home->pins;
  return true;
}

/// Makes the earliest scan that was owed to a launch before this wait. False if there is none.
inline bool make_late_scan(const finished_wait& wait) {
  std::size_t slot = 0;
  open_work owed{};
  list<allocation*> homes;
  {
    const locked_state state;
    for (std::size_t i = 0; i < state->open.size(); ++i) {
      const open_work& each = state->open[i];
      if (!each.job || !wait.covers(each.scanner->ordinal, each.stream, each.ticket)) continue;
      if (!owed.job || each.ticket < owed.ticket) owed = state->open[slot = i];
    }
    if (!owed.job) return false;
    if (!pin_again(*state, *owed.job, homes)) return state->write_off(state->open[slot]), true;
    state->open[slot].job = nullptr;
  }
  const borrowed_device borrowed(owed.scanner->ordinal);
  const bool can_scan = borrowed.is_current() && ready_scanner(owed.scanner->ordinal);
  const int status = can_scan ? conclude(*owed.scanner, *owed.job) : cudaErrorNotReady;
  const locked_state state;
  for (allocation* home : homes) --home->pins;
  note_failed_scan(*state, status, sanitizer_limit::crowded, *owed.job);
  delete owed.job;
  state->open[slot] = {};
  return true;
}

/// A wait that began after `ticket` has ended. A null stream stands for the whole device.
inline void note_wait(cudaStream_t stream, u64 ticket) {
  const int device = current_ordinal();
  const finished_wait wait{device, stream_key(stream, device), ticket};
  {
    const locked_state state;
    for (returned_loan& each : scanner_of(*state, device).loans.returned) {
      if (wait.covers(device, each.stream, each.ticket)) each.stream = 0;
    }
    for (device_scanner* each = state->scanners; each; each = each->next)
      each->registers.give_back(wait, each->ordinal);
  }
  while (make_late_scan(wait)) {
  }
}

/// A later stream may get the same handle, so from now on only a wait for the device covers this one's work.
inline void forget_stream(cudaStream_t stream) {
  const locked_state state;
  for (open_work& each : state->open) {
    if (each.job && each.stream == number_of(stream)) each.stream = 0;
  }
}

/// Gives up each scan that is owed for a region that `is_touched`.
template <class Test>
void write_off_if(sanitizer_state& state, const Test& is_touched) {
  for (open_work& each : state.open) {
    for (unsigned i = 0; each.job && i < each.job->region_count; ++i) {
      if (is_touched(each.job->regions[i])) state.write_off(each);
    }
  }
}

/// Before a launch: what it writes must not be blamed on an earlier one. Kernels signal to each other in
/// integers, of which only the red zone is scanned, and a launch that `is_watched` answers for that itself.
inline void write_off_rivals(sanitizer_state& state, const scan_job& job, bool is_watched) {
  write_off_if(state, [&](const scan_region& owed) {
    for (unsigned i = 0; i < job.region_count; ++i) {
      const scan_region& own = job.regions[i];
      const bool overlaps = own.address < owed.address + owed.bytes && owed.address < own.address + own.bytes;
      if (overlaps && owed.time != scan_time::never && (own.is_written || owed.is_written)) return true;
      if (!is_watched && own.base == owed.base && own.zone != 0 && owed.zone != 0) return true;
    }
    return false;
  });
}

CUGUARD_DETAIL_END
