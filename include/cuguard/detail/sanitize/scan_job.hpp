// The memory through which the scan kernel works, and its one parameter.
#pragma once

#include "../facts/scan.hpp"

CUGUARD_DETAIL_BEGIN_HOT

constexpr unsigned scan_threads = 128;
constexpr unsigned scan_blocks = 8;  ///< on each multiprocessor
constexpr unsigned most_scan_blocks = 4096;
constexpr unsigned scan_lanes = 128;
constexpr unsigned log_records = 128;
constexpr unsigned remembered_events = 4096;

/// The tallies of the one launch that a stream is running. The scan after the launch leaves it as zeros.
struct lane_tallies {
  region_tally before[most_regions], after[most_regions];
  unsigned finished_blocks;
};

/// In device memory.
struct scan_scratch {
  lane_tallies lanes[scan_lanes];
  u64 logged[remembered_events];  ///< hashes, so that a loop logs the same event once
  unsigned next_record;
};

struct scan_record {
  scan_subject subject;
  u64 region_count;
  scanned_region regions[most_regions];
};

enum record_state : unsigned { record_free, record_in_writing, record_ready };

/// In mapped host memory, which the host reads with no runtime call and no wait.
struct scan_log {
  unsigned has_news;
  unsigned has_overflowed;
  unsigned states[log_records];
  u64 finished[scan_lanes];                    ///< the ticket of each lane's latest scan that has ended
  u64 cancelled;                               ///< the fills in the sanitizer's own stream up to this ticket
  unsigned char is_filling[most_scan_blocks];  ///< each block of such a fill
  scan_record records[log_records];
};

enum class scan_pass : unsigned char { fill, before, after };

struct scan_job {
  scan_scratch* scratch;
  scan_log* log;
  u64 key;               ///< stands for the site and its buffers
  u64 pitch, row_bytes;  ///< of a fill or a copy in rows; otherwise 0
  unsigned lane;
  unsigned region_count;
  scan_pass pass;
  bool only_clears;  ///< the launch before it was refused
  scan_subject subject;
  scan_region regions[most_regions];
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
