// The program's streams on one GPU, and the launches in them whose end no scan will show.
#pragma once

#include "../facts/scan.hpp"
#include "../report/list.hpp"

CUGUARD_DETAIL_BEGIN

class stream_list {
 public:
  void note_created(u64 stream) {
    ++created_;
    for (u64& each : live_) {
      if (each == 0) return static_cast<void>(each = stream);
    }
  }
  void note_used(u64 stream) {
    bool is_known = false;
    for (const u64 each : live_) is_known = is_known || each == stream;
    if (!is_known) note_created(stream);
  }
  void note_destroyed(u64 stream) {
    for (u64& each : live_) each = each == stream ? 0 : each;
  }
  bool has_several() const {
    int count = 0;
    for (const u64 each : live_) count += each != 0;
    return count > 1;
  }
  /// Streams take the queues in turn, as do the legacy stream and the sanitizer's own.
  bool may_share(u64 queues) const { return created_ + 2 > queues; }

  void add_unscanned(u64 stream, u64 blocks, u64 ticket) {
    unscanned_launch* slot = nullptr;
    for (unscanned_launch& each : unscanned_) {
      if (each.stream == stream || (each.stream == 0 && !slot)) slot = &each;
    }
    if (!slot) slot = &unscanned_.push_back({});
    *slot = {stream, blocks > slot->blocks ? blocks : slot->blocks, ticket};
  }
  /// A wait that began after `ticket` has ended: for this stream, or with 0 for all.
  void note_wait(u64 stream, u64 ticket) {
    for (unscanned_launch& each : unscanned_) {
      if ((stream == 0 || each.stream == stream) && each.ticket <= ticket) each = {};
    }
  }
  bool has_unscanned(u64 stream) const { return unscanned_beside(0) != unscanned_beside(stream); }
  /// The blocks that such launches may have running in the other streams.
  u64 unscanned_beside(u64 stream) const {
    u64 blocks = 0;
    for (const unscanned_launch& each : unscanned_) blocks += each.stream == stream ? 0 : each.blocks;
    return blocks;
  }

 private:
  struct unscanned_launch {
    u64 stream;  ///< 0 in a free slot
    u64 blocks, ticket;
  };
  u64 live_[32] = {};  ///< no GPU has more hardware queues, so it does not matter if more are missed
  u64 created_ = 0;
  list<unscanned_launch> unscanned_;
};

CUGUARD_DETAIL_END
