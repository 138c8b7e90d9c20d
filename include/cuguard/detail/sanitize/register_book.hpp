// A GPU may start no later kernel while a scan waits for room. A scan is as small as any kernel in all but
// its registers, so none is submitted while guarded launches may be holding too many of those.
#pragma once

#include "../report/list.hpp"
#include "known_order.hpp"

CUGUARD_DETAIL_BEGIN

/// Registers are given out in steps of 8 for each thread.
inline u64 registers_of_a_warp(int of_a_thread) { return static_cast<u64>(of_a_thread + 7) / 8 * 8 * 32; }

/// The registers of one GPU, and the launches that have not been seen to give theirs back.
class register_book {
 public:
  register_book() = default;
  /// A warp takes its registers from one of a multiprocessor's four parts.
  register_book(u64 multiprocessors, int of_a_scan_thread)
      : all_(65536 * multiprocessors),
        reserve_(4 * registers_of_a_warp(of_a_scan_thread) * multiprocessors) {}

  /// A launch that does not fit the GPU keeps later kernels waiting by itself.
  bool can_hold(u64 registers) const { return registers <= all_; }

  void take(u64 stream, u64 ticket, u64 registers) {
    holder* slot = nullptr;
    for (holder& each : holders_) {
      if (each.registers != 0 ? each.stream == stream : !slot) slot = &each;
    }
    if (!slot) slot = &holders_.push_back({});
    *slot = {stream, ticket, registers > slot->registers ? registers : slot->registers};
  }

  void give_back(const finished_wait& wait, int device) {
    for (holder& each : holders_) {
      if (wait.covers(device, each.stream, each.ticket)) each = {};
    }
  }

  template <class Visit>
  void for_each_stream(const Visit& visit) {
    for (holder& each : holders_) visit(each.stream);
  }

  bool has_room() const {
    u64 taken = 0;
    for (const holder& each : holders_) taken += each.registers;
    return taken + reserve_ <= all_;
  }

 private:
  struct holder {
    u64 stream, ticket;
    u64 registers;  ///< of its largest launch; 0 in a free slot
  };
  u64 all_ = 0, reserve_ = 0;
  list<holder> holders_;
};

CUGUARD_DETAIL_END
