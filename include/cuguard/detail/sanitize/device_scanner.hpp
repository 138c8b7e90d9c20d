// What the sanitizer keeps on one GPU, and how it runs its kernel there.
#pragma once

#include "../facts/sanitize.hpp"
#include "../probe/memory_identity.hpp"
#include "../rules/sanitize_findings.hpp"
#include "lanes.hpp"
#include "streams.hpp"

CUGUARD_DETAIL_BEGIN

inline void pause_for(long nanoseconds) {
  const libc::duration time{0, nanoseconds};
  libc::sleep_for(&time, nullptr);
}

inline long steady_nanoseconds() {
  constexpr int monotonic = 1;
  libc::duration now{};
  libc::read_clock(monotonic, &now);
  return now.seconds * 1'000'000'000 + now.nanoseconds;
}

/// What lasts as long as the device's context.
struct scan_workspace {
  const void* kernel = nullptr;
  scan_scratch* scratch = nullptr;
  scan_log* mapped_log = nullptr;
  cudaStream_t stream = nullptr;  ///< non-blocking, so it waits for none of the program's work
  const void* context = nullptr;
  u64 identity = 0;  ///< of the scratch, which a reset takes away
  unsigned multiprocessors = 0;
};

/// Managed memory that the program has freed in stream order, as cudaFreeAsync cannot.
struct returned_loan {
  void* pointer;  ///< null in a free slot
  u64 identity, bytes, ticket;
  u64 stream;  ///< 0 once that has been waited for
};

struct loan_book {
  u64 capacity = 0;  ///< what the watched allocations could take together without the sanitizer
  list<returned_loan> returned;
};

struct device_scanner {
  int ordinal = 0;
  scan_log* log = nullptr;  ///< the process's own memory, so it outlives a reset and the runtime
  scan_workspace workspace;
  lane_list lanes;
  stream_list streams;
  loan_book loans;
  bool is_ready = false;
  bool is_preparing = false;
  bool has_failed = false;
  bool is_stalled = false;                    ///< the latest wait for its stream was given up
  const scan_kernel* newest_unfit = nullptr;  ///< none of the kernels from this one on can run here
  device_scanner* next = nullptr;
};

constexpr long a_moment = 20'000'000, two_seconds = 2'000'000'000;  ///< in nanoseconds

inline long patience_for(u64 scanned_bytes) { return two_seconds + static_cast<long>(scanned_bytes / 2); }

/// Asks until the answer is other than "not ready", but not for ever: the GPU may be full of kernels that
/// wait for the host. Returns the last answer.
template <class Query>
int ask_briefly(long patience, const Query& ask) {
  constexpr long eager = 200'000, longest_pause = 5'000'000;
  const long start = steady_nanoseconds();
  for (long waited = 0;; waited = steady_nanoseconds() - start) {
    const int status = ask();
    if (status != cudaErrorNotReady || waited > patience) return status;
    if (waited > eager) pause_for(waited / 32 < longest_pause ? waited / 32 : longest_pause);
  }
}

inline int wait_briefly(cudaStream_t stream, long patience) {
  return ask_briefly(patience, [&] { return clear_if_failed(cudaStreamQuery(stream)); });
}

/// Returns the runtime's status.
inline int submit_scan(const scan_workspace& workspace, scan_job& job, scan_pass pass, cudaStream_t stream) {
  constexpr u64 bytes_for_a_block = u64{scan_threads} * 128;
  u64 longest = pass == scan_pass::fill ? job.regions[0].bytes : 0;
  for (unsigned i = 0; i < job.region_count; ++i) {
    const scan_region& region = job.regions[i];
    const bool is_read =
        region.time == scan_time::around || (region.time == scan_time::before && pass == scan_pass::before);
    if (is_read && region.bytes > longest) longest = region.bytes;
  }
  const u64 wanted = longest / bytes_for_a_block + 1;
  const u64 resident = u64{scan_blocks} * workspace.multiprocessors;
  const u64 most = resident < most_scan_blocks ? resident : most_scan_blocks;
  const auto blocks = static_cast<unsigned>(wanted < most ? wanted : most);
  job.pass = pass;
  job.scratch = workspace.scratch;
  job.log = workspace.mapped_log;
  void* arguments[] = {&job};
  return clear_if_failed(unhooked::launch(workspace.kernel, blocks, scan_threads, arguments, 0, stream));
}

/// Loads the first of the files' kernels that can run on the current device; null if none can.
inline const void* find_scan_kernel(const scan_kernel* newest_unfit) {
  for (const scan_kernel* each = newest_scan_kernel(); each && each != newest_unfit; each = each->next) {
    kernel_facts facts;
    if (probe_kernel(each->address, facts) == 0 && facts.max_threads >= static_cast<int>(scan_threads))
      return each->address;
  }
  return nullptr;
}

/// All but the kernel, on the current device. Returns the runtime's status, and keeps nothing after a
/// failure.
inline int make_workspace(int ordinal, scan_log* log, u64 hardware_queues, scan_workspace& made) {
  constexpr int highest_priority = -100;
  void* scratch = nullptr;
  void* mapped = nullptr;
  if (const int status = clear_if_failed(cudaMalloc(&scratch, sizeof(scan_scratch)))) return status;
  int status = clear_if_failed(cudaHostRegister(log, sizeof *log, cudaHostRegisterMapped));
  const bool is_registered = status == 0;
  if (status == 0) status = clear_if_failed(cudaHostGetDevicePointer(&mapped, log, 0));
  if (status == 0)
    status =
        clear_if_failed(cudaStreamCreateWithPriority(&made.stream, cudaStreamNonBlocking, highest_priority));
  // A whole round of the queues, so that the program's streams get those that they would have had.
  for (u64 count = 1; status == 0 && count < hardware_queues && count < 32; ++count) {
    cudaStream_t spare = nullptr;
    if (succeeded(cudaStreamCreateWithFlags(&spare, cudaStreamNonBlocking)))
      clear_if_failed(cudaStreamDestroy(spare));
  }
  if (status == 0) status = clear_if_failed(cudaMemsetAsync(scratch, 0, sizeof(scan_scratch), made.stream));
  if (status == 0) status = wait_briefly(made.stream, two_seconds);
  made.scratch = static_cast<scan_scratch*>(scratch);
  made.mapped_log = static_cast<scan_log*>(mapped);
  made.multiprocessors = static_cast<unsigned>(probe_attribute(cudaDevAttrMultiProcessorCount, ordinal, 1));
  if (status == 0 || status == cudaErrorNotReady) return status;  // a free would wait for the busy GPU
  if (made.stream) clear_if_failed(cudaStreamDestroy(made.stream));
  if (is_registered) clear_if_failed(cudaHostUnregister(log));
  clear_if_failed(cudaFree(scratch));
  return status;
}

CUGUARD_DETAIL_END
