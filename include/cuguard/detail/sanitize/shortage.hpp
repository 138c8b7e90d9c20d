// Makes up for the memory that the sanitizer takes. A red zone cannot be given back, so an allocation that
// fails for want of those bytes gets managed memory, which may exceed the GPU's.
#pragma once

#include "allocation_request.hpp"
#include "scanning.hpp"

CUGUARD_DETAIL_BEGIN

/// The driver maps GPU memory in pieces of this size, so a red zone or the workspace may take a whole one.
constexpr std::size_t mapping_bytes = std::size_t{2} << 20;

/// Programs size their buffers by the free memory, so what the sanitizer will add to those is not offered.
inline void hold_back_memory(std::size_t& free_bytes) {
  const sanitizer_scope scope;
  if (!scope.is_on()) return;
  const last_error_keeper kept;
  const int device = current_ordinal();
  const locked_state state;
  const std::size_t zones = state->checks.memory ? free_bytes / 256 : 0;
  const std::size_t wanted = zones + (scanner_of(*state, device).is_ready ? 0 : mapping_bytes);
  if (wanted < free_bytes) free_bytes -= wanted;
}

inline u64 rounded_up(u64 bytes, u64 unit) { return (bytes + unit - 1) / unit * unit; }

/// Small allocations share a piece, as many as fit.
inline u64 mapped_size(u64 bytes) {
  return bytes > mapping_bytes ? rounded_up(bytes, mapping_bytes)
                               : mapping_bytes / (mapping_bytes / rounded_up(bytes, 512));
}

struct shortage {
  bool is_ours = false;
  u64 bytes = 0, free = 0;
  u64 missing = 0;  ///< at least 1
};

inline shortage measure_shortage(const allocation_request& request) {
  constexpr u64 largest_growth_of_a_pool = u64{32} << 20;
  memory_facts memory;
  const relaxed_capture relaxed;
  if (request.from == allocator::managed || probe_memory(true, memory) != 0) return {};
  if (request.row_bytes >= memory.total || request.rows >= memory.total / request.row_bytes + 1) return {};
  const int device = current_ordinal();
  const auto alignment = static_cast<u64>(probe_attribute(cudaDevAttrTextureAlignment, device, 512));
  shortage lack;
  lack.bytes = (request.pitch ? rounded_up(request.row_bytes, alignment) : request.row_bytes) * request.rows;
  lack.free = memory.free;
  const locked_state state;
  u64 taken = scanner_of(*state, device).workspace.scratch ? mapping_bytes : 0;
  u64 lent = 0;
  state->allocations.for_each_live([&](const allocation& each) {
    if (each.device != device) return;
    if (each.from != allocator::managed) {
      const u64 mapped = mapped_size(each.size + each.added) - mapped_size(each.size);
      taken += mapped > each.added ? mapped : each.added;
    }
    // What was free at a loan has gone into it, though the driver counts managed memory only once it is used.
    const u64 promised = each.lent != 0 ? each.size - each.lent : 0;
    lack.free -= promised < lack.free ? promised : lack.free;
    lent += each.lent;
  });
  lack.missing = lack.bytes > lack.free ? lack.bytes - lack.free : 1;
  // With much to spare it has met another limit, such as a pool's own.
  const bool is_full =
      lack.bytes + (request.from == allocator::pool ? largest_growth_of_a_pool : 2 * mapping_bytes) >
      lack.free;
  lack.is_ours = is_full && lent + lack.missing <= taken;
  return lack;
}

/// It waits for the device, as any cudaFree does.
inline void free_abandoned() {
  list<abandoned_allocation> abandoned;
  {
    const locked_state state;
    abandoned = static_cast<list<abandoned_allocation>&&>(state->abandoned);
  }
  for (const abandoned_allocation& each : abandoned) {
    const u64 identity = locked_state()->driver.identity_of(number_of(each.pointer)).id;
    if (identity == each.identity) clear_if_failed(cudaFree(each.pointer));
  }
}

/// With `added` bytes at the end. Either way the program is told.
inline bool allocate_in_place_of(const allocation_request& request, const shortage& lack, u64 added) {
  const relaxed_capture relaxed;
  const int device = current_ordinal();
  // A program that frees only in stream order would otherwise keep each loan for ever.
  if (request.from == allocator::pool && scanner_of(*locked_state(), device).streams.unscanned_beside(0) == 0)
    free_abandoned();
  void* pointer = nullptr;
  const bool is_made = probe_attribute(cudaDevAttrConcurrentManagedAccess, device, 0) != 0 &&
                       succeeded(cudaMallocManaged(&pointer, lack.bytes + added, cudaMemAttachGlobal));
  if (is_made) *request.pointer = pointer;
  const locked_state state;
  if (!state->has_said_shortage)
    (is_made ? add_loan : add_shortage)(request.call, lack.bytes, lack.free, state->findings);
  state->has_said_shortage = true;
  return is_made;
}

CUGUARD_DETAIL_END
