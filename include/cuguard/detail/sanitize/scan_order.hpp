// The memory through which the scan kernel works, and its one parameter.
#pragma once

#include "../facts/scan.hpp"

CUGUARD_DETAIL_BEGIN_HOT

/// One warp and no shared memory, so that a scan fits wherever a kernel of the program's would.
constexpr unsigned scan_threads = 32;

/// In device memory. A scan leaves the tallies as zeros.
struct scan_scratch {
  region_tally tallies[most_regions];
  u64 begun, decided;  ///< the latest order of which a block has started, and for which `is_wanted` holds
  unsigned is_wanted;
  unsigned finished_blocks;
};

/// In mapped host memory.
struct scan_answer {
  u64 withdrawn, begun, finished;  ///< the numbers of the latest such orders
  region_tally tallies[most_regions];
  unsigned samples[most_regions][sample_words];
};

/// What is to be read or filled of one region. The places in its tally count from `address`.
struct scan_range {
  u64 address, bytes;
  u64 zone_address;
  unsigned zone;
  pointee type;
};

struct scan_order {
  scan_scratch* scratch;
  scan_answer* answer;
  u64 number;
  u64 pitch, row_bytes;  ///< of a fill or a copy in rows; otherwise 0
  unsigned range_count;
  bool is_fill;
  scan_range ranges[most_regions];
};

/// Each CUDA file has a scan kernel of its own, built as that file is.
struct scan_kernel {
  const void* address;
  const scan_kernel* next;
};

inline const scan_kernel*& newest_scan_kernel() {
  static const scan_kernel* newest;
  return newest;
}

/// Runs before main, or under the loader's lock, and makes no CUDA call.
struct scan_kernel_registration : scan_kernel {
  explicit scan_kernel_registration(const void* kernel) : scan_kernel{kernel, newest_scan_kernel()} {
    newest_scan_kernel() = this;
  }
};

/// The __device__, __constant__ and __managed__ variables of the sanitized files.
struct variable_list {
  static constexpr unsigned most_names = 4;
  unsigned count;
  const char* names[most_names];  ///< the first ones, mangled

  /// Thrust and libcu++ define many empty objects, of one byte.
  void add(const char* name, u64 bytes) {
    if (bytes < 2) return;
    if (count < most_names) names[count] = name;
    ++count;
  }
};

inline variable_list& device_variables() {
  static variable_list variables;
  return variables;
}

CUGUARD_DETAIL_END_HOT
