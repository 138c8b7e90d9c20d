// The allocations that the hooks have seen, and the buffers that are carved from each. It makes no runtime
// call.
#pragma once

#include <cstring>

#include "../facts/scan.hpp"
#include "../report/list.hpp"

CUGUARD_DETAIL_BEGIN

/// A guarded launch that was given a pointer.
struct pointer_use {
  const launch_site* site;  ///< null in a free slot
  u64 ticket, lane;
  bool may_write;
};

/// A place in an allocation to which a launch's argument has pointed.
struct buffer_start {
  u64 offset;
  pointee type;
  unsigned char element;
  pointer_use uses[4];  ///< newest first, one for each site and lane

  void note(const pointer_use& use) {
    std::size_t own = 0;
    while (own < 3 && (uses[own].site != use.site || uses[own].lane != use.lane)) ++own;
    const bool writes_too = uses[own].ticket == use.ticket && uses[own].may_write;
    for (; own > 0; --own) uses[own] = uses[own - 1];
    uses[0] = use;
    uses[0].may_write |= writes_too;
  }
};

enum class allocator : unsigned char { plain, managed, pool };

struct allocation {
  u64 base = 0, size = 0;
  u64 identity = 0;  ///< the driver's id, which tells it from a later allocation at its address
  u64 serial = 0;
  u64 added = 0;       ///< the bytes that were added at its end
  unsigned slack = 0;  ///< those of them that are its red zone
  bool has_zone = false, is_poisoned = false, is_scanned = false;
  bool is_carved = false;
  bool is_loan = false;     ///< managed memory in the place of what was asked for
  bool is_leaving = false;  ///< a free of it is under way
  bool is_freed = false;
  allocator from = allocator::plain;
  pointee declared = pointee::unknown;  ///< by the pointer that the program allocated it into
  int device = 0;
  int pins = 0;                  ///< calls that are scanning it
  const void* stream = nullptr;  ///< that of a pool's allocation
  source_place* allocated = nullptr;
  const source_place* freed = nullptr;
  list<buffer_start> starts;  ///< by offset
  list<u64> copied_starts;    ///< where the first copies and memsets into it began
  allocation* next = nullptr;

  void note_copy_to(u64 offset) {
    constexpr std::size_t most_kept = 256;
    is_carved = is_carved || offset != 0;
    bool is_new = offset != 0 && copied_starts.size() < most_kept;
    for (const u64 each : copied_starts) is_new = is_new && each != offset;
    if (is_new) copied_starts.push_back(offset);
  }

  /// The index of the first start beyond `offset`.
  std::size_t start_after(u64 offset) const {
    std::size_t low = 0;
    for (std::size_t high = starts.size(); low < high;) {
      const std::size_t middle = (low + high) / 2;
      if (starts[middle].offset <= offset) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /// Null if no launch had a pointer at or before `offset`.
  const buffer_start* start_of(u64 offset) const {
    const std::size_t after = start_after(offset);
    return after == 0 ? nullptr : &starts[after - 1];
  }

  /// A pointer that slides through the allocation would add a start with each launch, so they are forgotten.
  buffer_start& add_start(u64 offset) {
    constexpr std::size_t most_starts = 4096;
    is_carved = is_carved || offset != 0;
    std::size_t at = start_after(offset);
    if (at > 0 && starts[at - 1].offset == offset) return starts[at - 1];
    if (starts.size() == most_starts) {
      starts = {};
      at = 0;
    }
    starts.push_back({});
    std::memmove(starts.begin() + at + 1, starts.begin() + at,
                 (starts.size() - at - 1) * sizeof(buffer_start));
    return starts[at] = {offset, pointee::unknown, 1, {}};
  }

  bool is_boundary(u64 offset) const {
    const buffer_start* start = start_of(offset);
    return offset == size || (start && start->offset == offset);
  }
};

/// Finds an address in a time that does not depend on the number of allocations. Each is filed under the
/// cell that holds its base, in a grid whose cells are larger than it, though by less than 16 times. So an
/// address has two cells to look into for each size of cell.
class allocation_table {
 public:
  allocation_table() = default;
  allocation_table(const allocation_table&) = delete;
  allocation_table& operator=(const allocation_table&) = delete;
  ~allocation_table() {
    for (allocation* each : buckets_) {
      while (each) {
        allocation* const doomed = each;
        each = each->next;
        if (!doomed->is_freed) delete doomed;
      }
    }
    for (const allocation* each : freed_) delete each;
  }

  /// The newest allocation, live or freed, that holds the address or has it in its red zone.
  allocation* find(u64 address) const {
    allocation* newest = nullptr;
    for (unsigned shift = smallest_shift; shift < 64; shift += 4) {
      for (u64 back = 0; back < 2 && (used_shifts_ >> shift & 1) != 0; ++back) {
        for (allocation* each = buckets_[bucket_of((address >> shift) - back, shift)]; each;
             each = each->next) {
          if (address - each->base < each->size + each->slack && (!newest || each->serial > newest->serial))
            newest = each;
        }
      }
    }
    return newest;
  }

  allocation& add(const allocation& made) {
    if (allocation* old = find(made.base); old && old->base == made.base) {
      retire(*old, nullptr);
      unlink(*old);
    }
    if (live_ + most_freed >= buckets_.size()) grow();
    auto* const added = new allocation(made);
    added->serial = ++serials_;
    link(*added);
    ++live_;
    added_on(made.device) += made.from == allocator::managed ? 0 : made.added;
    return *added;
  }

  /// It is still found, until its address comes back or many more have been freed.
  void retire(allocation& gone, const source_place* place) {
    if (gone.is_freed) return;
    gone.is_freed = true;
    gone.freed = place;
    --live_;
    added_on(gone.device) -= gone.from == allocator::managed ? 0 : gone.added;
    allocation*& oldest = freed_[retired_++ % most_freed];
    if (oldest) unlink(*oldest);
    if (oldest && oldest->pins == 0) delete oldest;
    oldest = &gone;
  }

  template <class Visit>
  void for_each_live(const Visit& visit) const {
    for (const allocation* each : buckets_) {
      for (; each; each = each->next) {
        if (!each->is_freed) visit(*each);
      }
    }
  }

  std::size_t live() const { return live_; }

  /// The GPU memory that has been added to a device's live allocations.
  u64& added_on(int device) {
    const auto index = static_cast<std::size_t>(device < 0 ? 0 : device);
    while (added_.size() <= index) added_.push_back(0);
    return added_[index];
  }

 private:
  static constexpr unsigned smallest_shift = 12;
  static constexpr std::size_t most_freed = 1024;

  static unsigned shift_of(const allocation& each) {
    unsigned shift = smallest_shift;
    while (shift < 60 && (each.size + each.slack) >> shift != 0) shift += 4;
    return shift;
  }

  std::size_t bucket_of(u64 cell, unsigned shift) const {
    return ((cell * 64 + shift) * 0x9E3779B97F4A7C15ULL >> 32) & (buckets_.size() - 1);
  }

  allocation*& home_of(const allocation& each) {
    return buckets_[bucket_of(each.base >> shift_of(each), shift_of(each))];
  }

  void link(allocation& each) {
    used_shifts_ |= u64{1} << shift_of(each);
    each.next = home_of(each);
    home_of(each) = &each;
  }

  void unlink(const allocation& gone) {
    allocation** at = &home_of(gone);
    while (*at && *at != &gone) at = &(*at)->next;
    if (*at) *at = gone.next;
  }

  void grow() {
    const list<allocation*> old = static_cast<list<allocation*>&&>(buckets_);
    while (buckets_.size() < (old.empty() ? 4 * most_freed : 4 * old.size())) buckets_.push_back(nullptr);
    for (allocation* each : old) {
      while (each) {
        allocation* const moved = each;
        each = each->next;
        link(*moved);
      }
    }
  }

  list<allocation*> buckets_;
  list<u64> added_;
  allocation* freed_[most_freed] = {};
  std::size_t live_ = 0, retired_ = 0;
  u64 serials_ = 0;
  u64 used_shifts_ = 0;
};

CUGUARD_DETAIL_END
