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
      if (!each.job || !wait.covers(each.scanner->ordinal, each.stream, each.launched)) continue;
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

/// Takes a link that this wait has passed; zeros if there is none.
inline order_link take_link(const finished_wait& wait) {
  const locked_state state;
  for (order_link& each : state->links) {
    if (each.to == 0 || each.to != wait.stream || each.ticket > wait.ticket) continue;
    const order_link taken = each;
    each = {};
    return taken;
  }
  return {};
}

/// For the work in just what was waited for.
inline void note_end(const finished_wait& wait) {
  {
    const locked_state state;
    for (transfer_record& each : state->transfers) {
      if (each.ended > state->tickets && wait.covers(each.device, each.stream, each.ticket))
        each.ended = state->tickets;
    }
    for (device_scanner* scanner = state->scanners; scanner; scanner = scanner->next) {
      scanner->registers.give_back(wait, scanner->ordinal);
      for (returned_loan& each : scanner->loans.returned) {
        if (wait.covers(scanner->ordinal, each.stream, each.ticket)) each.stream = 0;
      }
    }
  }
  while (make_late_scan(wait)) {
  }
}

/// Also for the work that is known to precede that.
inline void note_wait(const finished_wait& wait) {
  for (order_link link = take_link(wait); link.to != 0; link = take_link(wait))
    note_wait({wait.device, link.from, link.ticket});
  note_end(wait);
}

/// The streams and events whose end would tell the sanitizer something.
template <class Visit>
void for_each_awaited_key(sanitizer_state& state, const Visit& visit) {
  for (open_work& each : state.open) {
    if (each.job) visit(each.stream);
  }
  for (device_scanner* each = state.scanners; each; each = each->next) each->registers.for_each_stream(visit);
  for (transfer_record& each : state.transfers) {
    if (each.ended > state.tickets) visit(each.stream);
  }
  for (order_link& each : state.links) visit(each.from), visit(each.to);
}

inline void add_link(sanitizer_state& state, const order_link& link) {
  bool is_awaited = false;
  for_each_awaited_key(state, [&](u64 key) { is_awaited = is_awaited || key == link.from; });
  for (order_link& each : state.links) {
    if (each.from == link.from && each.to == link.to) return static_cast<void>(each = link);
  }
  if (is_awaited) state.links.add(link);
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
    if (!is_watched && job.subject.unseen_argument != 0) return true;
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
