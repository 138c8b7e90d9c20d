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

/// Whether a failure for want of the zone's bytes can be taken back, or is not to be expected.
inline bool may_try_with_zone(const error_keeper& kept, std::size_t bytes) {
  constexpr std::size_t margin = std::size_t{8} << 20;
  if (kept.can_put_back() || kept.found() == cuda_code::out_of_memory) return true;
  memory_facts memory;
  return probe_memory(true, memory) != 0 || memory.free == 0 || memory.free > bytes + margin ||
         memory.free < bytes;
}

/// Reading or filling managed memory moves its pages, and commits those that the program never touches.
inline bool may_touch(const allocation_request& request, int device) {
  constexpr std::size_t largest_managed = std::size_t{1} << 30;
  return request.from != allocator::managed ||
         (!request.is_for_host && request.row_bytes <= largest_managed &&
          probe_attribute(cudaDevAttrConcurrentManagedAccess, device, 0) != 0);
}

enum class fill_result : unsigned char { done, not_made, still_waiting };

/// The fill must precede the program's work on any stream. A pool's memory is usable only in stream order.
inline fill_result fill_allocation(const allocation_request& request, const allocation& made) {
  device_scanner* const scanner = ready_scanner(made.device, true);
  const bool is_in_order = request.from == allocator::pool;
  if (!scanner || (!is_in_order && !has_recovered(*scanner))) return fill_result::not_made;
  scan_job job{};
  job.lane = lane_list::none;
  job.subject.place = made.allocated;
  if (is_in_order && !admit_scan(*scanner, job, scan_purpose::release, request.stream))
    return fill_result::not_made;
  job.regions[0] = scan_plan::region_of(made, made.base);
  job.regions[0].bytes = made.size;
  job.regions[0].zone = made.slack;
  job.pitch = request.pitch ? *request.pitch : 0;
  job.row_bytes = request.row_bytes;
  const int refusal = submit_scan(scanner->workspace, job, scan_pass::fill,
                                  is_in_order ? request.stream : scanner->workspace.stream);
  if (refusal != 0 && is_in_order) locked_state(), scanner->lanes.cancel(job.lane);
  if (refusal != 0 && !look_up_cuda(refusal).sticky)
    locked_state()->limit(sanitizer_limit::scan_refused, look_up_cuda(refusal).name);
  if (refusal != 0 || is_in_order) return refusal == 0 ? fill_result::done : fill_result::not_made;
  const relaxed_capture relaxed;
  const int status = wait_briefly(scanner->workspace.stream, made.size);
  if (status != cudaErrorNotReady) return status == 0 ? fill_result::done : fill_result::not_made;
  const locked_state state;
  scanner->is_stalled = true;
  state->limit(sanitizer_limit::busy);
  return fill_result::still_waiting;
}

/// Gives the program other memory, since the fill of the first would come later and overwrite its data.
inline void replace_allocation(const allocation_request& request, const allocation& made) {
  void* const first = *request.pointer;
  if (succeeded(request.make(request.context, 0))) {
    locked_state()->abandoned.push_back({first, made.identity});
    return;
  }
  *request.pointer = first;
  cudaStream_t filling = scanner_of(*locked_state(), made.device).workspace.stream;
  const relaxed_capture relaxed;
  clear_if_failed(cudaStreamSynchronize(filling));
}

inline void watch_allocation(const allocation_request& request, unsigned zone, pointee declared,
                             u64 lent = 0) {
  const last_error_keeper kept;
  look_up_driver();
  allocation made;
  made.base = number_of(*request.pointer);
  made.size = request.pitch ? *request.pitch * request.rows : request.row_bytes;
  made.added = request.pitch ? *request.pitch * extra_rows(request.row_bytes, zone) : zone;
  made.slack = made.added < zone ? static_cast<unsigned>(made.added) : zone;
  made.from = request.from;
  made.declared = declared;
  made.lent = lent;
  made.stream = request.stream;
  made.allocated = place_of(request.caller, request.call);
  cudaPointerAttributes attributes{};
  if (!succeeded(cudaPointerGetAttributes(&attributes, *request.pointer))) return;
  made.device = current_ordinal();
  const bool is_elsewhere = request.from == allocator::pool &&
                            (attributes.type != cudaMemoryTypeDevice || attributes.device != made.device);
  if (is_elsewhere) return locked_state()->limit(sanitizer_limit::other_device, request.call);
  made.identity = locked_state()->driver.identity_of(made.base).id;
  if (made.identity == 0) return locked_state()->limit(sanitizer_limit::no_identity, request.call);

  made.is_scanned = may_touch(request, made.device);
  if (!made.is_scanned) {
    locked_state()->limit(sanitizer_limit::managed, printed("%llu bytes", made.size));
  } else if (!sanitizer().checks.memory) {
    ready_scanner(made.device, true);
  } else if (const fill_result filled = fill_allocation(request, made);
             filled == fill_result::still_waiting) {
    replace_allocation(request, made);
    made.base = number_of(*request.pointer);
    made.identity = locked_state()->driver.identity_of(made.base).id;
    made.added = made.slack = 0;
  } else {
    made.is_poisoned = filled == fill_result::done;
    made.has_zone = made.is_poisoned && made.slack != 0;
  }
  const locked_state state;
  read_logs(*state);  // while the allocation that had this address is still known
  if (state->allocations.live() == 0 &&
      (state->nan_history.has_reported || state->infinity_history.has_reported)) {
    state->nan_history = state->infinity_history = {};
    ++state->generation;
  }
  state->allocations.add(made);
}

/// After an allocation has failed even with no zone of its own.
inline bool lend_managed_memory(allocation_request request, pointee declared) {
  const last_error_keeper kept;
  const shortage lack = measure_shortage(request);
  if (!lack.is_ours) return false;
  const std::size_t pitch = request.pitch ? lack.bytes / request.rows : 0;
  const unsigned zone = zone_for(request);
  const std::size_t added = request.pitch ? pitch * extra_rows(request.row_bytes, zone) : zone;
  if (!allocate_in_place_of(request, lack, added)) return false;
  if (request.pitch) *request.pitch = pitch;
  request.from = allocator::managed;
  request.make = [](const void*, std::size_t) { return cudaErrorMemoryAllocation; };
  watch_allocation(request, zone, declared, lack.missing);
  return true;
}

inline cudaError_t allocate_watched(const allocation_request& request) {
  const pointee declared = declared_type();
  declared_type() = pointee::unknown;
  const sanitizer_scope scope;
  if (!scope.is_on() || !request.pointer || request.row_bytes == 0 || request.rows == 0)
    return request.make(request.context, 0);
  unsigned zone = zone_for(request);
  error_keeper pending{};
  pending.note();
  bool is_watched = true;
  bool is_made = false;
  {
    const last_error_keeper kept;
    const stream_state stream =
        request.from == allocator::pool ? state_of_stream(request.stream) : stream_state::running;
    if (stream == stream_state::capturing) locked_state()->limit(sanitizer_limit::capture, request.call);
    is_watched = stream == stream_state::running;
    is_made = is_watched && zone != 0 && may_try_with_zone(kept, request.row_bytes * request.rows);
  }
  if (const cudaError_t status = is_made ? request.make(request.context, zone) : cudaSuccess) {
    if (status != cudaErrorMemoryAllocation) return status;
    pending.drop_own_error();
    pending.restore();
    is_made = false;
  }
  if (!is_made) {
    if (const cudaError_t status = request.make(request.context, 0)) {
      if (status != cudaErrorMemoryAllocation || !is_watched || !lend_managed_memory(request, declared))
        return status;
      pending.drop_own_error();
      pending.restore();
      return cudaSuccess;
    }
    if (is_watched && zone != 0)
      locked_state()->limit(sanitizer_limit::no_zone, printed("%zu bytes", request.row_bytes * request.rows));
    zone = 0;
  }
  if (is_watched) watch_allocation(request, zone, declared);
  return cudaSuccess;
}

CUGUARD_DETAIL_END
