// What the sanitizer keeps on one GPU, and how it runs its kernel there.
#pragma once

#include "../facts/sanitize.hpp"
#include "../probe/memory_identity.hpp"
#include "../rules/sanitize_findings.hpp"
#include "patience.hpp"
#include "register_book.hpp"
#include "scan_order.hpp"

CUGUARD_DETAIL_BEGIN

/// What lasts as long as the device's context.
struct scan_workspace {
  const void* kernel = nullptr;
  scan_scratch* scratch = nullptr;
  scan_answer* mapped_answer = nullptr;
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
  scan_answer* answer = nullptr;  ///< the process's own memory, so it outlives a reset and the runtime
  scan_workspace workspace;
  patience_record for_room, for_registers, for_streams;
  loan_book loans;
  register_book registers;
  bool is_ready = false;
  bool is_preparing = false;
  bool has_failed = false;
  bool has_exclusive_memory = false;  ///< managed memory that the host must not touch while any kernel runs
  const scan_kernel* newest_unfit = nullptr;  ///< none of the kernels from this one on can run here
  device_scanner* next = nullptr;

  // A scan_session's.
  plain_mutex mutex;
  u64 orders = 0;
  bool is_behind = false;  ///< its stream holds work that nobody has seen end
};

/// A thread's sole use of a scanner: its stream holds one scan at most, since a second would block the
/// hardware queue behind one that finds no room.
class scan_session {
 public:
  explicit scan_session(device_scanner& scanner) : scanner_(scanner), lock_(scanner.mutex) {}

  /// Returns 0 once the answer is there, the runtime's refusal, or "not ready" if the GPU had no room in
  /// time. In that case the order touches nothing, whenever it may run.
  int run(scan_order& order) const {
    const relaxed_capture relaxed;
    const auto ask = [&] { return clear_if_failed(cudaStreamQuery(scanner_.workspace.stream)); };
    if (const int status = scanner_.is_behind ? scanner_.for_room.await(two_seconds, ask) : 0) return status;
    scanner_.is_behind = false;
    if (const int status = submit(order)) return status;
    const int status = scanner_.for_room.await(two_seconds, ask);
    if (status != cudaErrorNotReady) return status;
    scan_answer& answer = *scanner_.answer;
    __atomic_store_n(&answer.withdrawn, order.number, __ATOMIC_SEQ_CST);
    // Each block that ends leaves room for the next.
    const bool has_begun = __atomic_load_n(&answer.begun, __ATOMIC_SEQ_CST) == order.number;
    scanner_.is_behind = !has_begun || ask_for(half_a_minute, ask) != 0;
    return !scanner_.is_behind && answer.finished == order.number ? 0 : cudaErrorNotReady;
  }

 private:
  int submit(scan_order& order) const {
    constexpr u64 bytes_for_a_block = u64{scan_threads} * 64;
    constexpr u64 most_resident = 32;
    const scan_workspace& workspace = scanner_.workspace;
    u64 longest = 1;
    for (unsigned i = 0; i < order.range_count; ++i) {
      for (const u64 bytes : {order.ranges[i].bytes, u64{order.ranges[i].zone}})
        longest = bytes > longest ? bytes : longest;
    }
    const u64 wanted = (longest - 1) / bytes_for_a_block + 1;
    const u64 most = most_resident * workspace.multiprocessors;
    order.scratch = workspace.scratch;
    order.answer = workspace.mapped_answer;
    order.number = ++scanner_.orders;
    void* arguments[] = {&order};
    return clear_if_failed(unhooked::launch(workspace.kernel,
                                            static_cast<unsigned>(wanted < most ? wanted : most),
                                            scan_threads, arguments, 0, workspace.stream));
  }

  device_scanner& scanner_;
  held_mutex lock_;
};

/// Loads the first of the files' kernels that can run on the current device; null if none can.
inline const void* find_scan_kernel(const scan_kernel* newest_unfit, kernel_facts& facts) {
  for (const scan_kernel* each = newest_scan_kernel(); each && each != newest_unfit; each = each->next) {
    if (probe_kernel(each->address, facts) == 0 && facts.max_threads >= static_cast<int>(scan_threads))
      return each->address;
  }
  return nullptr;
}

/// All but the kernel, on the current device. Returns the runtime's status, and keeps nothing after a
/// failure.
inline int make_workspace(int ordinal, scan_answer* answer, u64 hardware_queues, scan_workspace& made) {
  constexpr int highest_priority = -100;
  void* scratch = nullptr;
  void* mapped = nullptr;
  if (const int status = clear_if_failed(cudaMalloc(&scratch, sizeof(scan_scratch)))) return status;
  int status = clear_if_failed(cudaHostRegister(answer, sizeof *answer, cudaHostRegisterMapped));
  const bool is_registered = status == 0;
  if (status == 0) status = clear_if_failed(cudaHostGetDevicePointer(&mapped, answer, 0));
  // Streams take the hardware queues in turn. After a whole round the program's get those that they would
  // have had, and share ours only from the last of their own round on.
  const u64 round = hardware_queues < 1 ? 1 : hardware_queues < 32 ? hardware_queues : 32;
  for (u64 place = 1; status == 0 && place <= round; ++place) {
    cudaStream_t spare = nullptr;
    if (!made.stream && place + 1 >= round) {
      status = clear_if_failed(
          cudaStreamCreateWithPriority(&made.stream, cudaStreamNonBlocking, highest_priority));
    } else if (succeeded(cudaStreamCreateWithFlags(&spare, cudaStreamNonBlocking))) {
      clear_if_failed(cudaStreamDestroy(spare));
    }
  }
  // A memset might be a kernel, which needs room.
  static_assert(sizeof(scan_scratch) <= sizeof *answer);
  *answer = {};
  if (status == 0)
    status = clear_if_failed(
        cudaMemcpyAsync(scratch, answer, sizeof(scan_scratch), cudaMemcpyHostToDevice, made.stream));
  made.scratch = static_cast<scan_scratch*>(scratch);
  made.mapped_answer = static_cast<scan_answer*>(mapped);
  made.multiprocessors = static_cast<unsigned>(probe_attribute(cudaDevAttrMultiProcessorCount, ordinal, 1));
  if (status == 0) return status;
  if (made.stream) clear_if_failed(cudaStreamDestroy(made.stream));
  if (is_registered) clear_if_failed(cudaHostUnregister(answer));
  clear_if_failed(cudaFree(scratch));
  return status;
}

CUGUARD_DETAIL_END
