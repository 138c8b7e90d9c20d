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

/// Programs size their buffers by the free memory, and look for leaks in it. So the workspace is made before
/// the first answer, and the sanitizer's bytes count as free.
inline void add_own_memory(std::size_t& free_bytes) {
  const sanitizer_scope scope;
  if (!scope.is_on()) return;
  const last_error_keeper kept;
  const int device = current_ordinal();
  look_up_driver();
  memory_facts memory;
  if (!ready_scanner(device) || probe_memory(true, memory) != 0) return;
  const locked_state state;
  u64 all = memory.free + sizeof(scan_scratch) + state->allocations.added_on(device);
  for (const returned_loan& each : scanner_of(*state, device).loans.returned) all += each.bytes;
  free_bytes = all < memory.total ? all : memory.total;
}

struct shortage {
  bool is_ours = false;
  u64 bytes = 0, free = 0;
};

/// The free memory may or may not count a loan, so the capacity that was seen before the first one is kept.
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
  device_scanner& scanner = scanner_of(*state, device);
  u64 capacity = memory.free + state->allocating - bytes_under_way(request);
  if (scanner.workspace.scratch || scanner.is_preparing) capacity += mapping_bytes;
  u64 used = 0;
  bool has_loans = false;
  state->allocations.for_each_live([&](const allocation& each) {
    if (each.device != device || (each.from == allocator::managed && !each.is_loan)) return;
    const u64 mapped = mapped_size(each.size + each.added) - mapped_size(each.size);
    if (!each.is_loan) capacity += each.size + (mapped > each.added ? mapped : each.added);
    used += each.size;
    has_loans = has_loans || each.is_loan;
  });
  for (const returned_loan& each : scanner.loans.returned) has_loans = has_loans || each.pointer;
  if (!has_loans || capacity > scanner.loans.capacity) scanner.loans.capacity = capacity;
  // With much to spare it has met another limit, such as a pool's own.
  const u64 spare = request.from == allocator::pool ? largest_growth_of_a_pool : 2 * mapping_bytes;
  const bool would_fit = used + bytes <= scanner.loans.capacity && used + bytes <= memory.total;
  return {would_fit && bytes + spare > memory.free, bytes, memory.free};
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
  // As a pool does, a stream reuses what it has freed.
  void* pointer = take_returned_loan(device, [&](const returned_loan& each) {
    return request.from == allocator::pool && each.stream == stream_key(request.stream) &&
           each.bytes >= bytes;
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
  *(slot ? slot : &returned.push_back({})) = {pointer, loan.identity, loan.size + loan.added,
                                              stream_key(stream)};
}

CUGUARD_DETAIL_END
