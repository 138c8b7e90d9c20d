// What a wait of the program's shows about other work. A stream's handle is known to be valid only while the
// program uses it, so the sanitizer cannot ask later; it follows the events instead. It makes no runtime
// call.
#pragma once

#include "../facts/scan.hpp"

CUGUARD_DETAIL_BEGIN

/// A wait that began after `ticket` has ended: for one stream or event, or with 0 for all of a device.
struct finished_wait {
  int device;
  u64 stream, ticket;

  bool covers(int other_device, u64 other_stream, u64 other_ticket) const {
    return (stream == 0 ? other_device == device : other_stream == stream) && other_ticket <= ticket;
  }
};

/// The stream or event `to` ends only after what `from` held at `ticket`.
struct order_link {
  u64 from, to, ticket;
};

/// A copy or a memset into a watched allocation.
struct transfer_record {
  u64 address, bytes;
  u64 stream, ticket;
  u64 ended;  ///< the latest ticket when it was seen to end; the highest there is until then
  int device;
};

/// Keeps the latest few. What it has forgotten, or never held, is zeros.
template <class Item>
class recent_items {
 public:
  Item& add(const Item& item) { return items_[added_++ % most] = item; }
  Item* begin() { return items_; }
  Item* end() { return items_ + (added_ < most ? added_ : most); }

 private:
  static constexpr u64 most = 32;
  Item items_[most] = {};
  u64 added_ = 0;
};

CUGUARD_DETAIL_END
