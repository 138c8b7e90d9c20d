// Which scans are under way on one GPU. It makes no runtime call.
#pragma once

#include "../report/list.hpp"
#include "scan_job.hpp"

CUGUARD_DETAIL_BEGIN

struct busy_lane {
  unsigned lane;
  u64 ticket;  ///< its latest
  u64 blocks;
  launch_site* site;
  bool is_overdue;
};

/// Hands out the tallies on a GPU. A stream runs its scans in order, so it needs one set, and keeps it while
/// it has work. Threads that share a stream interleave their scans, so each has its own.
class lane_list {
 public:
  static constexpr unsigned none = scan_lanes;

  unsigned open(u64 owner, u64 ticket, const scan_log& log) {
    unsigned chosen = none;
    for (unsigned i = 0; i < used_; ++i) {
      const bool is_free = is_idle(i, log);
      if (lanes_[i].owner == owner || (is_free && chosen == none)) chosen = i;
      if (lanes_[i].owner == owner) break;
    }
    if (chosen == none && used_ < scan_lanes) chosen = used_++;
    if (chosen == none) return none;
    if (is_idle(chosen, log)) lanes_[chosen] = {owner, ticket, 0, lanes_[chosen].latest, 0, 0, 0, nullptr};
    lanes_[chosen].owner = owner;
    lanes_[chosen].previous = lanes_[chosen].latest;
    lanes_[chosen].latest = ticket;
    return chosen;
  }

  /// The lane's latest ticket is for work in one of the program's streams. Only a launch has a `site`.
  void claim(unsigned lane, u64 stream, u64 blocks, launch_site* site) {
    lane_use& use = lanes_[lane];
    use.stream = stream;
    if (blocks > use.blocks) use.blocks = blocks;
    if (site) use.site = site;
  }

  /// Nobody is to wait for this work any more.
  void give_up(unsigned lane, u64 ticket) {
    if (ticket > lanes_[lane].overdue) lanes_[lane].overdue = ticket;
  }

  /// The lanes of the program's other streams that have work.
  list<busy_lane> busy_beside(u64 stream, const scan_log& log) const {
    list<busy_lane> busy;
    for (unsigned i = 0; i < used_; ++i) {
      const lane_use& use = lanes_[i];
      if (use.stream != 0 && use.stream != stream && !is_idle(i, log))
        busy.push_back({i, use.latest, use.blocks, use.site, finished_on(i, log) < use.overdue});
    }
    return busy;
  }

  bool has_passed(const busy_lane& was, const scan_log& log) const {
    return finished_on(was.lane, log) >= was.ticket || is_idle(was.lane, log) || lanes_[was.lane].stream == 0;
  }

  /// A number that grows whenever a scan before `ticket` ends, and so not for ever.
  u64 progress(u64 ticket, const scan_log& log) const {
    u64 sum = 0;
    for (unsigned i = 0; i < scan_lanes; ++i)
      sum += finished_on(i, log) < ticket ? finished_on(i, log) : ticket;
    return sum;
  }

  /// No scan was submitted for the latest ticket after all.
  void cancel(unsigned lane) {
    lane_use& use = lanes_[lane];
    use.latest = use.previous;
    if (use.overdue > use.latest) use.overdue = use.latest;
  }

  /// No scan is there to clear its tallies, so nobody may have it.
  void spoil(unsigned lane) {
    lanes_[lane].owner = lanes_[lane].stream = 0;
    lanes_[lane].first = lanes_[lane].latest = ~u64{0};
  }

  /// The scan that clears a spoilt lane has come after all.
  void revive(unsigned lane, u64 ticket) { lanes_[lane].first = lanes_[lane].latest = ticket; }

  /// The highest ticket up to which all scans have ended, apart from those of `owner`; at most `ticket`.
  u64 settled(u64 ticket, u64 owner, const scan_log& log) const {
    for (unsigned i = 0; i < used_; ++i) {
      const u64 finished = finished_on(i, log);
      const u64 ended = finished >= lanes_[i].first ? finished : lanes_[i].first - 1;
      if (finished < lanes_[i].latest && lanes_[i].owner != owner && ended < ticket) ticket = ended;
    }
    return ticket;
  }

 private:
  static u64 finished_on(unsigned lane, const scan_log& log) {
    return __atomic_load_n(&log.finished[lane], __ATOMIC_ACQUIRE);
  }
  bool is_idle(unsigned lane, const scan_log& log) const {
    return finished_on(lane, log) >= lanes_[lane].latest;
  }

  struct lane_use {
    u64 owner;
    u64 first, previous, latest;  ///< tickets: the first since it was idle, and the last two
    u64 overdue;                  ///< the latest ticket that is not waited for
    u64 stream;                   ///< 0 for the sanitizer's own
    u64 blocks;                   ///< of the largest grid since it was idle
    launch_site* site;            ///< of the latest launch since then
  };
  lane_use lanes_[scan_lanes] = {};
  unsigned used_ = 0;
};

CUGUARD_DETAIL_END
