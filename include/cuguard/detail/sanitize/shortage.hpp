// Makes up for the memory that the sanitizer takes. A red zone cannot be given back, so an allocation that
// fails for want of those bytes gets a loan: managed memory, which may exceed the GPU's.
#pragma once

#include "allocation_request.hpp"
#include "scanning.hpp"

CUGUARD_DETAIL_BEGIN

/// The driver maps GPU memory in pieces of this size, so a red zone or the workspace may take a whole one.
constexpr std::size_t mapping_bytes = std::size_t{2} << 20;

inline u64 rounded_up(u64 bytes, u64 unit) { return (bytes + unit - 1) / unit * unit; }

/// Small allocations share a piece, as many as fit.
inline u64 mapped_size(u64 bytes) {
  return bytes > mapping_bytes ? rounded_up(bytes, mapping_bytes)
                               : mapping_bytes / (mapping_bytes / rounded_up(bytes, 512));
}

inline u64 bytes_under_way(const allocation_request& request) {
  return request.row_bytes * request.rows + mapping_bytes;
}

struct memory_account {
  u64 unused;  ///< what would be free without the sanitizer, or a little more
  bool has_loans;
};

/// The free memory may or may not count a loan, so the capacity that was seen before the first one is kept.
inline memory_account take_account(sanitizer_state& state, int device, const memory_facts& memory,
                                   u64 under_way) {
  device_scanner& scanner = scanner_of(state, device);
  u64 capacity = memory.free + under_way;
  if (scanner.workspace.scratch || scanner.is_preparing) capacity += mapping_bytes;
  u64 used = 0;
  bool has_loans = false;
  state.allocations.for_each_live([&](const allocation& each) {
    if (each.device != device || (each.from == allocator::managed && !each.is_loan)) return;
    const u64 mapped = mapped_size(each.size + each.added) - mapped_size(each.size);
    if (!each.is_loan) capacity += each.size + (mapped > each.added ? mapped : each.added);
    used += each.size;
    has_loans = has_loans || each.is_loan;
  });
  for (const returned_loan& each : scanner.loans.returned) has_loans = has_loans || each.pointer;
  if (has_loans && capacity < scanner.loans.capacity) capacity = scanner.loans.capacity;
  scanner.loans.capacity = capacity = capacity < memory.total ? capacity : memory.total;
  return {used < capacity ? capacity - used : 0, has_loans};
}

/// Programs size their buffers by the free memory, and look for leaks in it. So the workspace is made before
/// the first answer, and the sanitizer's bytes count as free.
inline void add_own_memory(std::size_t& free_bytes) {
  const sanitizer_scope scope;
  if (!scope.is_on()) return;
  const last_error_keeper kept;
  const int device = current_ordinal();
  look_up_driver();
  const u64 workspace = ready_scanner(device) ? sizeof(scan_scratch) : 0;
  memory_facts memory;
  if (probe_memory(true, memory) != 0 || memory.total == 0) return;
  const locked_state state;
  free_bytes = memory.free + workspace + state->allocations.added_on(device);
  if (!state->has_said_shortage) return;
  const memory_account account = take_account(*state, device, memory, 0);
  if (account.has_loans) free_bytes = account.unused;
}

struct shortage {
  bool is_ours = false;
  u64 bytes = 0, free = 0;
};

inline shortage measure_shortage(const allocation_request& request) {
  constexpr u64 largest_growth_of_a_pool = u64{32} << 20;
  memory_facts memory;
  const relaxed_capture relaxed;
  if (request.from == allocator::managed || probe_memory(true, memory) != 0) return {};
  if (request.rows > memory.total / request.row_bytes) return {};
  const int device = current_ordinal();
  const auto alignment = static_cast<u64>(probe_attribute(cudaDevAttrTextureAlignment, device, 512));
  const u64 bytes =
      (request.pitch ? rounded_up(request.row_bytes, alignment) : request.row_bytes) * request.rows;
  const locked_state state;
  const u64 unused =
      take_account(*state, device, memory, state->allocating - bytes_under_way(request)).unused;
  // With much to spare it has met another limit, such as a pool's own.
  const u64 spare = request.from == allocator::pool ? largest_growth_of_a_pool : 2 * mapping_bytes;
  return {bytes <= unused && bytes + spare > memory.free, bytes, memory.free};
}

/// Takes the first of the device's returned loans that `fits` and still exists; null if there is none.
template <class Fits>
void* take_returned_loan(int device, const Fits& fits) {
  const locked_state state;
  for (returned_loan& each : scanner_of(*state, device).loans.returned) {
    if (!each.pointer || !fits(each)) continue;
    const returned_loan taken = each;
    each = {};
    if (state->driver.identity_of(number_of(taken.pointer)).id == taken.identity) return taken.pointer;
  }
  return nullptr;
}

/// Only for when the program has just waited for the device itself, as cudaFree does.
inline void free_returned_loans(int device) {
  while (void* const loan = take_returned_loan(device, [](const returned_loan&) { return true; }))
    clear_if_failed(cudaFree(loan));
}

/// With `added` bytes at the end. Whether it succeeds or not, the program is told.
inline bool make_loan(const allocation_request& request, const shortage& lack, u64 added) {
  const relaxed_capture relaxed;
  const int device = current_ordinal();
  const u64 bytes = lack.bytes + added;
  // As a pool does, a stream reuses what it has freed, and any reuses what has been waited for.
  void* pointer = take_returned_loan(device, [&](const returned_loan& each) {
    const bool is_in_order =
        request.from == allocator::pool && each.stream == stream_key(request.stream, device);
    return (is_in_order || each.stream == 0) && each.bytes >= bytes;
  });
  if (!pointer && probe_attribute(cudaDevAttrConcurrentManagedAccess, device, 0) != 0)
    clear_if_failed(cudaMallocManaged(&pointer, bytes, cudaMemAttachGlobal));
  if (pointer) *request.pointer = pointer;
  const locked_state state;
  if (!state->has_said_shortage)
    (pointer ? add_loan : add_shortage)(request.call, lack.bytes, lack.free, state->findings);
  state->has_said_shortage = true;
  return pointer != nullptr;
}

inline void return_loan(sanitizer_state& state, const allocation& loan, void* pointer, cudaStream_t stream) {
  list<returned_loan>& returned = scanner_of(state, loan.device).loans.returned;
  returned_loan* slot = nullptr;
  for (returned_loan& each : returned) slot = each.pointer ? slot : &each;
  *(slot ? slot : &returned.push_back({})) = {pointer, loan.identity, loan.size + loan.added, ++state.tickets,
                                              stream_key(stream, loan.device)};
}

CUGUARD_DETAIL_END
