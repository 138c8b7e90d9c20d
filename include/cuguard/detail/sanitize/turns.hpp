// Keeps scans out of the way of kernels that wait for other work. A scan in a stream of the program's cannot
// be taken back, and could hold up the awaited work for ever in two ways:
//
// - It finds no room, where the program's own next kernel or copy would. So work that could cover every
//   multiprocessor, together with that of other streams, waits on the host until the other has ended.
// - It waits for the kernel before it, and meanwhile blocks a hardware queue that another stream shares, or
//   loses its room. So where that can happen, the scan is submitted only once that kernel has ended.
//
// The host never waits for long. If it has to give up, the work goes ahead with no scan.
#pragma once

#include "scanning.hpp"

CUGUARD_DETAIL_BEGIN

/// In the sanitizer's own stream, while the program is still inside its wait.
inline void make_late_scan(device_scanner& scanner, u64 stream, u64 ticket) {
  scan_job job{};
  list<allocation*> homes;
  {
    const locked_state state;
    job = state->late.job;
    const bool has_ended = (stream == 0 || stream == state->late.stream) && job.subject.ticket <= ticket;
    if (state->late.scanner != &scanner || !has_ended) return;
    for (unsigned i = 0; i < job.region_count; ++i) {
      allocation*& home = homes.push_back(nullptr);
      resolve_pointer(*state, job.regions[i].address, home);
      if (!home || home->serial != job.regions[i].serial) return state->drop_late_scan();
    }
    for (allocation* home : homes) ++home->pins;
    state->late.scanner = nullptr;
  }
  job.subject.is_late = true;
  const relaxed_capture relaxed;
  const bool is_submitted =
      submit_scan(scanner.workspace, job, scan_pass::after, scanner.workspace.stream) == 0;
  stalls(scanner, two_seconds);
  const locked_state state;
  for (allocation* home : homes) --home->pins;
  if (is_submitted) scanner.lanes.revive(job.lane, job.subject.ticket);
}

/// A wait that began after `ticket` has ended: for one stream, or with 0 for all.
inline void note_wait(device_scanner& scanner, u64 stream, u64 ticket) {
  {
    const locked_state state;
    scanner.streams.note_wait(stream, ticket);
    for (returned_loan& each : scanner.loans.returned) {
      if ((stream == 0 || each.stream == stream) && each.ticket <= ticket) each.stream = 0;
    }
    if (!state->late.scanner) return;
  }
  make_late_scan(scanner, stream, ticket);
}

/// One launch, copy or fill in a stream of the program's.
class stream_turn {
 public:
  stream_turn(device_scanner& scanner, cudaStream_t stream)
      : scanner_(scanner), stream_(stream), key_(stream_key(stream)) {}

  /// Only while the program uses a handle is it known to be valid, so this is when its stream can be asked.
  void refresh() const {
    u64 ticket = 0;
    if (const locked_state state; scanner_.streams.has_unscanned(key_)) ticket = state->tickets;
    if (ticket == 0) return;
    const relaxed_capture relaxed;
    if (succeeded(cudaStreamQuery(stream_))) note_wait(scanner_, key_, ticket);
  }

  bool is_among_several() const { return locked_state(), scanner_.streams.has_several(); }

  /// Under the lock. Whether a scan could be submitted now, with no wait.
  bool is_free() {
    look_around(0);
    return !may_be_full_ && ahead_.empty();
  }

  /// Under the lock, so that turns are taken in the order of their tickets.
  void claim(const scan_job& job, u64 blocks, launch_site* site) {
    ticket_ = job.subject.ticket;
    look_around(blocks);
    if (job.lane == lane_list::none) return;
    scanner_.lanes.claim(job.lane, key_, blocks, site);
    if (site && site->patience.has_run_out()) scanner_.lanes.give_up(job.lane, job.subject.ticket);
  }

  /// False if there is to be no scan. `is_new` says that the work is the first from its place.
  bool await(bool is_new) const {
    // Other binaries launch unseen, and only a trial shows what room they leave.
    const bool tries_room = expects_room_ && (is_new || is_among_several());
    if (!await_lanes() || is_blocked_) return false;
    // A launch with no scan may have ended long ago. One about to start does so during the first trial.
    if (may_be_full_) return finds_room(a_moment) && finds_room(a_moment);
    return !tries_room || finds_room(two_seconds);
  }

  /// Whether the stream runs empty, or fails, after the launch that has this ticket.
  bool await_end(u64 ticket) const {
    return await_while_moving(ticket, [&] { return clear_if_failed(cudaStreamQuery(stream_)); });
  }

 private:
  /// Fewer blocks than multiprocessors leave one of those empty.
  void look_around(u64 own_blocks) {
    const u64 all = scanner_.workspace.multiprocessors;
    const u64 unscanned = scanner_.streams.unscanned_beside(key_);
    ahead_ = scanner_.lanes.busy_beside(key_, *scanner_.log);
    u64 blocks = unscanned;
    for (const busy_lane& each : ahead_) blocks += each.blocks;
    if (blocks + own_blocks < all) ahead_ = {};
    may_be_full_ = unscanned >= all;
    for (const busy_lane& each : ahead_) is_blocked_ = is_blocked_ || each.is_overdue;
    u64 known = scanner_.streams.unscanned_beside(0);
    for (const busy_lane& each : scanner_.lanes.busy_beside(0, *scanner_.log)) known += each.blocks;
    expects_room_ = known < all;
  }

  /// The time starts again whenever work before `ticket` ends, so a long backlog is not taken for a wait.
  template <class Query>
  bool await_while_moving(u64 ticket, const Query& ask) const {
    const relaxed_capture relaxed;
    const auto progress = [&] { return locked_state(), scanner_.lanes.progress(ticket, *scanner_.log); };
    for (u64 before = progress(); ask_briefly(two_seconds, ask) == cudaErrorNotReady; before = progress()) {
      if (progress() == before) return false;
    }
    return true;
  }

  bool await_lanes() const {
    const auto has_passed = [&](const busy_lane& each) {
      return each.is_overdue || scanner_.lanes.has_passed(each, *scanner_.log);
    };
    const auto ask = [&] {
      bool have_passed = true;
      for (const busy_lane& each : ahead_) have_passed = have_passed && (locked_state(), has_passed(each));
      if (have_passed) return 0;
      // After a fault the lanes get no further, which only the runtime can tell.
      const int status = clear_if_failed(cudaStreamQuery(scanner_.workspace.stream));
      return status != 0 ? status : int{cudaErrorNotReady};
    };
    if (ahead_.empty() || await_while_moving(ticket_, ask)) return true;
    const locked_state state;
    for (const busy_lane& each : ahead_) {
      if (has_passed(each)) continue;
      scanner_.lanes.give_up(each.lane, each.ticket);
      if (each.site) each.site->patience.note_timeout();
    }
    return false;
  }

  /// An empty scan in the sanitizer's own stream, where it holds nothing up.
  bool finds_room(long nanoseconds) const {
    if (!has_recovered(scanner_)) return false;
    scan_job empty{};
    empty.lane = lane_list::none;
    if (submit_scan(scanner_.workspace, empty, scan_pass::fill, scanner_.workspace.stream) != 0) return true;
    const relaxed_capture relaxed;
    if (wait_briefly(scanner_.workspace.stream, nanoseconds) != cudaErrorNotReady) return true;
    const locked_state state;
    scanner_.is_stalled = true;
    return false;
  }

  device_scanner& scanner_;
  cudaStream_t stream_;
  u64 key_;
  u64 ticket_ = 0;
  list<busy_lane> ahead_;
  bool is_blocked_ = false;    ///< by work that is not waited for any more
  bool may_be_full_ = false;   ///< of launches whose end no scan shows
  bool expects_room_ = false;  ///< none of the known work could keep a scan waiting
};

CUGUARD_DETAIL_END
