// The program's streams on one GPU, and the launches in them whose end no scan will show. It makes no runtime
// call.
#pragma once

#include "../facts/scan.hpp"
#include "../report/list.hpp"

CUGUARD_DETAIL_BEGIN

class stream_list {
 public:
  /// A handle that comes back is a new stream, and may have another hardware queue.
  void note_created(u64 stream) {
    if (known_.size() < most_counted) known_.push_back(stream);
  }
  void note_used(u64 stream) {
    bool is_known = false;
    for (const u64 each : known_) is_known = is_known || each == stream;
    if (!is_known) note_created(stream);
  }
  bool has_several() const { return known_.size() > 1; }
  /// The legacy stream and the sanitizer's own take a queue too.
  bool may_share(u64 queues) const { return known_.size() + 2 > queues; }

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
  static constexpr std::size_t most_counted = 32;  ///< no GPU has more hardware queues

  struct unscanned_launch {
    u64 stream;  ///< 0 in a free slot
    u64 blocks, ticket;
  };
  list<u64> known_;
  list<unscanned_launch> unscanned_;
};

CUGUARD_DETAIL_END
