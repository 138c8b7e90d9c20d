// A runtime call that failed under a hook of <cuguard/auto.hpp>, and what is known of its pointers.
#pragma once

#include <string>

#include "../config.hpp"

CUGUARD_DETAIL_BEGIN

/// What a hooked call is for, which decides what its success and its failure mean.
enum class call_role : unsigned char {
  question,  ///< its failure loses no result
  error_query,
  kernel_query,
  stream_query,
  event_query,
  device_switch,
  stream_destruction,
  capture_start,
  deallocation,
  allocation,         ///< its first size is the bytes
  shaped_allocation,  ///< pitched, or an array
  // From here on a failure loses a result.
  capture_end,
  graph_launch,
  host_function,
  device_wait,
  stream_wait,
  event_wait,
  other_wait,
  event_record,  ///< a wait for an event that was not recorded ends at once
  fill,
  shaped_fill,
  copy,
  copy_to_symbol,
  copy_from_symbol,
  shaped_copy,  ///< pitched, with an array, or a batch
};

constexpr bool is_allocation(call_role role) {
  return role == call_role::allocation || role == call_role::shaped_allocation;
}
constexpr bool loses_result(call_role role) { return role >= call_role::capture_end; }
constexpr bool is_wait(call_role role) {
  return role >= call_role::device_wait && role <= call_role::event_record;
}
constexpr bool is_transfer(call_role role) { return role >= call_role::fill; }

enum class memory_kind : unsigned char { unknown, null, pageable, unmapped, pinned, device, managed };

enum class transfer_side : unsigned char { either, host, device };

/// The destination or the source of a copy or a memset.
struct transfer_end {
  bool is_given = false;  ///< false for an array or a symbol, and for the source of a memset
  const void* address = nullptr;
  transfer_side side = transfer_side::either;  ///< where the call says that it is
  memory_kind kind = memory_kind::unknown;
  std::size_t span = 0;  ///< from its first byte to its last; 0 if that is unknown
  std::size_t room = 0;  ///< at least the bytes that its allocation has left; 0 unless that is too few
};

struct transfer_facts {
  transfer_end to;
  transfer_end from;
  std::size_t bytes = 0;  ///< 0 where the shape has no one count
  bool has_kind = false;  ///< whether the call takes a cudaMemcpyKind
};

/// A call that failed before the one that is being reported.
struct earlier_call {
  std::string text;  ///< with its arguments' values
  std::string function;
  std::string backtrace;
};

CUGUARD_DETAIL_END
