// Allocations get a red zone and poison. The zone is at the end, so the pointer is the runtime's own, which
// any file may free or share.
#pragma once

#include "declared_types.hpp"
#include "lone_scans.hpp"
#include "shortage.hpp"

CUGUARD_DETAIL_BEGIN

/// Room for a whole block of threads past the end, until small buffers are so many that this would tell.
inline unsigned zone_for(const allocation_request& request) {
  constexpr std::size_t many = 4096;
  constexpr std::size_t absurd = std::size_t{1} << 48;
  const locked_state state;
  if (!state->checks.memory || request.row_bytes >= absurd || request.rows >= absurd) return 0;
  return state->allocations.live() < many || request.row_bytes * request.rows >= 65536 ? 8192 : 256;
}

/// Whether a failure could cost the program its pending error, and is not unlikely.
inline bool must_not_fail(const error_keeper& kept, std::size_t bytes) {
  constexpr std::size_t margin = std::size_t{8} << 20;
  if (kept.can_put_back() || kept.found() == cuda_code::out_of_memory) return false;
  memory_facts memory;
  return probe_memory(true, memory) == 0 && memory.total != 0 && memory.free <= bytes + margin;
}

/// Reading or filling managed memory moves its pages, and commits those that the program never touches.
inline bool may_touch(const allocation& made, bool is_for_host) {
  constexpr std::size_t largest_managed = std::size_t{1} << 30;
  return made.from != allocator::managed || (!is_for_host && made.size <= largest_managed);
}

/// The fill must precede the program's work on any stream. A pool's memory is usable only in stream order.
inline bool fill_allocation(const allocation_request& request, const allocation& made) {
  scan_job job{};
  job.subject.place = made.allocated;
  job.regions[0] = scan_plan::region_of(made, made.base);
  job.regions[0].bytes = made.size;
  job.regions[0].zone = made.slack;
  job.pitch = request.pitch ? *request.pitch : 0;
  job.row_bytes = request.row_bytes;
  return scan_once(job, scan_purpose::allocation, made.device,
                   request.from == allocator::pool ? request.stream : nullptr);
}

inline void watch_allocation(const allocation_request& request, unsigned zone, pointee declared,
                             bool is_loan = false) {
  const last_error_keeper kept;
  look_up_driver();
  allocation made;
  made.base = number_of(*request.pointer);
  made.size = request.pitch ? *request.pitch * request.rows : request.row_bytes;
  made.added = request.pitch ? *request.pitch * extra_rows(request.row_bytes, zone) : zone;
  made.slack = made.added < zone ? static_cast<unsigned>(made.added) : zone;
  made.from = is_loan ? allocator::managed : request.from;
  made.declared = declared;
  made.is_loan = is_loan;
  made.stream = request.stream;
  made.allocated = place_of(request.caller, request.call);
  cudaPointerAttributes attributes{};
  if (!succeeded(cudaPointerGetAttributes(&attributes, *request.pointer))) return;
  made.device = current_ordinal();
  const bool is_elsewhere = made.from == allocator::pool &&
                            (attributes.type != cudaMemoryTypeDevice || attributes.device != made.device);
  if (is_elsewhere) return locked_state()->limit(sanitizer_limit::other_device, request.call);
  made.identity = locked_state()->driver.identity_of(made.base).id;
  if (made.identity == 0) return locked_state()->limit(sanitizer_limit::no_identity, request.call);

  const bool is_exclusive = made.from == allocator::managed &&
                            probe_attribute(cudaDevAttrConcurrentManagedAccess, made.device, 0) == 0;
  if (is_exclusive) scanner_of(*locked_state(), made.device).has_exclusive_memory = true;
  made.is_scanned = !is_exclusive && may_touch(made, request.is_for_host);
  if (!made.is_scanned) {
    locked_state()->limit(sanitizer_limit::managed, printed("%llu bytes", made.size));
  } else if (!sanitizer().checks.memory) {
    ready_scanner(made.device, true);
  } else {
    made.is_poisoned = fill_allocation(request, made);
    made.has_zone = made.is_poisoned && made.slack != 0;
  }
  const locked_state state;
  if (state->allocations.live() == 0) judge_held_scans(*state);
  if (state->allocations.live() == 0 &&
      (state->nan_history.has_reported || state->infinity_history.has_reported)) {
    state->nan_history = state->infinity_history = {};
    ++state->generation;
  }
  state->allocations.add(made);
}

/// False unless the allocation would fit but for the sanitizer, and there is managed memory to be had.
inline bool lend_managed_memory(const allocation_request& request, pointee declared) {
  const last_error_keeper kept;
  const shortage lack = measure_shortage(request);
  if (!lack.is_ours) return false;
  const std::size_t pitch = request.pitch ? lack.bytes / request.rows : 0;
  const unsigned zone = zone_for(request);
  if (!make_loan(request, lack, request.pitch ? pitch * extra_rows(request.row_bytes, zone) : zone))
    return false;
  if (request.pitch) *request.pitch = pitch;
  watch_allocation(request, zone, declared, true);
  return true;
}

/// With a red zone, or else without one, or else as a loan.
inline cudaError_t allocate_somehow(const allocation_request& request, pointee declared) {
  const unsigned zone = zone_for(request);
  error_keeper pending{};
  pending.note();
  const bool is_careful = (last_error_keeper(), must_not_fail(pending, request.row_bytes * request.rows));
  if (is_careful && lend_managed_memory(request, declared)) return cudaSuccess;
  if (zone != 0 && !is_careful) {
    const cudaError_t status = request.make(request.context, zone);
    if (status == cudaSuccess) watch_allocation(request, zone, declared);
    if (status != cudaErrorMemoryAllocation) return status;
    pending.drop_own_error();
    pending.restore();
  }
  const cudaError_t status = request.make(request.context, 0);
  if (status == cudaSuccess && zone != 0)
    locked_state()->limit(sanitizer_limit::no_zone, printed("%zu bytes", request.row_bytes * request.rows));
  if (status == cudaSuccess) watch_allocation(request, 0, declared);
  if (status != cudaErrorMemoryAllocation || !lend_managed_memory(request, declared)) return status;
  pending.drop_own_error();
  pending.restore();
  return cudaSuccess;
}

inline cudaError_t allocate_watched(const allocation_request& request) {
  const pointee declared = declared_type();
  declared_type() = pointee::unknown;
  const sanitizer_scope scope;
  if (!scope.is_on() || !request.pointer || request.row_bytes == 0 || request.rows == 0)
    return request.make(request.context, 0);
  const stream_state stream = request.from == allocator::pool
                                  ? (last_error_keeper(), state_of_stream(request.stream))
                                  : stream_state::running;
  if (stream == stream_state::capturing) locked_state()->limit(sanitizer_limit::capture, request.call);
  if (stream != stream_state::running) return request.make(request.context, 0);
  locked_state()->allocating += bytes_under_way(request);
  const cudaError_t status = allocate_somehow(request, declared);
  locked_state()->allocating -= bytes_under_way(request);
  return status;
}

CUGUARD_DETAIL_END
