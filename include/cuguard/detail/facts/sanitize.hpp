// What the sanitizer knows of a launch or a copy once its scans have ended, and of a launch's arguments.
#pragma once

#include "parameters.hpp"

CUGUARD_DETAIL_BEGIN

/// A guarded launch that was given a buffer.
struct buffer_user {
  std::string launch;  ///< such as "scale at a.cu:12"; empty if there is none
  bool is_unfinished = false;
};

struct buffer_facts : scanned_region {
  list<std::string> launches;  ///< those that had it lately, newest first
  buffer_user rival;           ///< one on another stream or thread that may have written it meanwhile
  u64 next_copy =
      ~u64{0};  ///< the bytes up to the next place where a copy began, which may be another buffer
  list<const source_place*> lineage;  ///< where it was allocated, then the buffers that were copied into it
  bool had_only_literals = false, has_only_literals = false;  ///< no NaN but NAN, before and after
  bool is_carved = false;  ///< its allocation is known to hold several buffers
  bool is_rivals = false;  ///< what has changed lies in a part that the rival was given, and this launch not
};

struct scan_facts {
  scan_subject subject{};
  std::string name;  ///< of the kernel, or of the runtime's function
  std::string text;  ///< the launch with its shape
  const char* file = nullptr;
  int line = 0;
  std::string variables;  ///< the names of the program's GPU variables; empty if it has none
  bool has_unwatched_launches = false;
  list<buffer_facts> buffers;
};

/// For the rules a literal NaN is a NaN, unless the launch overwrote some: then the rest are markers.
inline void sort_literal_nans(scanned_region& found) {
  const auto all = [](const region_tally& tally) {
    return tally.of[nans].count + tally.of[literal_nans].count;
  };
  const bool are_markers = found.region.is_written && all(found.after) < all(found.before);
  for (region_tally* tally : {&found.before, &found.after}) {
    value_tally& from = tally->of[literal_nans];
    value_tally& to = tally->of[are_markers ? odd_nans : nans];
    to = {to.count + from.count,
          to.inverted_first > from.inverted_first ? to.inverted_first : from.inverted_first,
          to.last > from.last ? to.last : from.last};
    from = {};
  }
}

namespace scan_event {
constexpr unsigned gained_nan = 1, held_nan = 2, gained_infinity = 4, held_infinity = 8;
constexpr unsigned zone_written = 16, zone_was_damaged = 32, poison_copied = 64;
/// So that a launch which stored markers is judged again when it makes one.
constexpr unsigned computed_nan = 128;
constexpr unsigned of_values = gained_nan | held_nan | gained_infinity | held_infinity;
}  // namespace scan_event

/// A count that falls is no event: the launch overwrote what was there, which may have been a marker.
inline unsigned change_of(u64 before, u64 after, unsigned gained, unsigned held) {
  return after > before ? gained : after == before && after != 0 ? held : 0;
}

/// What is worth judging. A copy and a free are scanned only once, into `after`.
inline unsigned events_of(const scan_subject& subject, const scanned_region& buffer) {
  using namespace scan_event;
  const region_tally& before = buffer.before;
  const region_tally& after = buffer.after;
  const pointee type = buffer.region.type;
  if (subject.purpose != scan_purpose::launch) {
    return (after.of[poisoned].count ? poison_copied : 0) | (after.zone_sum ? zone_was_damaged : 0) |
           (subject.wants_nans && is_floating(type) && after.of[nans].count ? held_nan : 0);
  }
  if (!buffer.region.is_written) return 0;
  unsigned events =
      (after.zone_sum != before.zone_sum ? zone_written : 0) | (before.zone_sum ? zone_was_damaged : 0);
  if (subject.wants_nans) {
    const u64 had = before.of[nans].count + before.of[literal_nans].count;
    const u64 has = after.of[nans].count + after.of[literal_nans].count;
    events |= has < had ? change_of(before.of[nans].count, after.of[nans].count, gained_nan, 0)
                        : change_of(had, has, gained_nan, is_floating(type) ? held_nan : 0);
    if (is_floating(type))
      events |= change_of(before.of[poisoned].count, after.of[poisoned].count, gained_nan, 0);
    if ((events & (gained_nan | held_nan)) != 0 && after.of[nans].count != 0) events |= computed_nan;
  }
  if (subject.wants_infinities)
    events |=
        change_of(before.of[infinities].count, after.of[infinities].count, gained_infinity, held_infinity);
  return events;
}

enum class argument_state : unsigned char {
  number,
  aggregate,
  null,
  buffer,
  freed,
  other_device,  ///< on a GPU that the launch has no access to
  unseen,        ///< GPU memory that no hook saw allocated
  pinned,
  foreign,  ///< CUDA knows nothing of it
};

/// One argument, or one word of a struct that may be a pointer.
struct argument_facts {
  u64 value;  ///< its bits; the size of an aggregate
  u64 base, size;
  const source_place* place;  ///< where it was freed, or else allocated; may be null
  short argument, member;     ///< as in a scan_region
  short device;
  argument_state state;
  parameter_kind kind;
  pointee type;
};

/// Such as "argument 2" or "the pointer at byte 8 of argument 1".
inline std::string argument_name(int argument, int member) {
  return member < 0 ? printed("argument %d", argument)
                    : printed("the pointer at byte %d of argument %d", member, argument);
}

inline std::string argument_name(const scan_region& region) {
  return argument_name(region.argument, region.member);
}

CUGUARD_DETAIL_END
