// Copies and memsets that run past their buffer, and copies that bring poison to the host.
#pragma once

#include "../probe/transfer.hpp"
#include "lone_scans.hpp"

CUGUARD_DETAIL_BEGIN

/// One end of a copy: `rows` of `row_bytes`, each `pitch` after the one before.
struct copied_range {
  u64 address = 0, row_bytes = 0, rows = 1, pitch = 0;
  u64 skipped = 0;  ///< bytes between the slices of a volume, in all

  /// CUDA refuses that, with a status of its own.
  bool has_narrow_pitch() const { return pitch != 0 && pitch < row_bytes; }

  /// Saturates, as a negative count that became a size_t would wrap.
  u64 reach() const {
    u64 bytes = 0;
    if (row_bytes == 0 || rows == 0) return 0;
    const bool wraps = __builtin_mul_overflow(rows - 1, pitch, &bytes) ||
                       __builtin_add_overflow(bytes, row_bytes, &bytes) ||
                       __builtin_add_overflow(bytes, skipped, &bytes);
    return wraps ? ~u64{0} : bytes;
  }
};

inline copied_range range_of_volume(const cudaPitchedPtr& volume, const cudaPos& corner,
                                    const cudaExtent& size) {
  if (!volume.ptr || size.depth == 0 || (size.depth > 1 && volume.ysize < size.height)) return {};
  return {number_of(volume.ptr) + (corner.z * volume.ysize + corner.y) * volume.pitch + corner.x, size.width,
          size.height * size.depth, volume.pitch,
          (size.depth - 1) * (volume.ysize - size.height) * volume.pitch};
}

/// Leaves both empty for a copy of an array, or a batch.
inline void find_ranges(const call_record& call, const transfer_facts& transfer, copied_range& to,
                        copied_range& from) {
  const auto is_named = [&](const char* name) {
    return starts_with(call.name, name) &&
           (!call.name[std::strlen(name)] || call.name[std::strlen(name)] == 'A') &&
           !contains(call.name, "Array");
  };
  const auto number = [&](int index) { return call.arguments[index].values[0]; };
  if (is_named("cudaMemcpy2D")) {
    to = {number(0), number(4), number(5), number(1)};
    from = {number(2), number(4), number(5), number(3)};
  } else if (is_named("cudaMemset2D")) {
    to = {number(0), number(3), number(4), number(1)};
  } else if (call.arguments[0].type == argument_type::volume_copy && call.arguments[0].address()) {
    const auto& volume = *static_cast<const cudaMemcpy3DParms*>(call.arguments[0].address());
    if (volume.srcArray || volume.dstArray) return;
    to = range_of_volume(volume.dstPtr, volume.dstPos, volume.extent);
    from = range_of_volume(volume.srcPtr, volume.srcPos, volume.extent);
  } else {
    to = {number_of(transfer.to.address), transfer.bytes};
    from = {number_of(transfer.from.address), transfer.bytes};
  }
}

/// Around a copy or a memset. `stream` is spelled out, also for a call that takes none.
class watched_copy {
 public:
  watched_copy(const call_record& call, cudaStream_t stream) : stream_(stream) {
    const sanitizer_scope scope;
    if (!scope.is_on()) return;
    const transfer_facts transfer = describe_transfer(call);
    copied_range to;
    copied_range from;
    find_ranges(call, transfer, to, from);
    if (to.has_narrow_pitch() || from.has_narrow_pitch()) return;
    note_use_of(stream);
    make_way_for_change(to.address, stream);
    allocation* target = nullptr;
    argument_facts ends[2];
    {
      const locked_state state;
      ends[0] = resolve_pointer(*state, to.address, target);
      ends[1] = resolve_pointer(*state, from.address, source_);
      if (target) note_transfer(*state, call, *target, to);
      if (target && source_ && target->allocated != source_->allocated)
        target->allocated->copied_from = source_->allocated;
      const bool is_to_host =
          ends[0].state == argument_state::foreign || ends[0].state == argument_state::pinned;
      if (source_ && is_to_host && from.reach() != 0 && !contains(call.name, "Async"))
        awaited_ = state->tickets;
      if (source_ && !(is_to_host && source_->is_poisoned && from.reach() != 0)) source_ = nullptr;
      if (source_) ++source_->pins;
      if (source_) plan_scan(from);
    }
    if (sanitizer().checks.memory) {
      check_reach(call, ends[0], to, true);
      check_reach(call, ends[1], from, false);
    }
    if (!source_) return;
    job_.subject.place = place_of(call.caller, call.name);
    // A blocking copy does the waiting itself, and is scanned afterwards.
    if (awaited_ == 0) scan_before(call);
  }

  /// Whether a finding says why the call failed, if it did.
  bool is_explained() const { return has_overrun_; }

  /// Whether only the red zone would make CUDA accept the call, which is then not to be made.
  bool is_refused() const { return is_refused_; }

  void finish(cudaError_t status) {
    if (upload_) {
      const locked_state state;
      if (upload_->ticket == ticket_) upload_->ended = state->tickets;
    }
    if (!source_ && awaited_ == 0) return;
    const sanitizer_scope scope;
    const last_error_keeper kept;
    if (status == cudaSuccess && awaited_ != 0) {
      const int device = current_ordinal();
      note_wait({device, stream_key(stream_, device), awaited_});
      if (source_) scan_once(job_, scan_purpose::copy, source_->device, nullptr);
    }
    if (source_) locked_state(), --source_->pins;
  }

 private:
  void note_transfer(sanitizer_state& state, const call_record& call, allocation& target,
                     const copied_range& to) {
    target.note_copy_to(to.address - target.base);
    ticket_ = ++state.tickets;
    transfer_record& noted = state.transfers.add(
        {to.address, to.reach(), stream_key(stream_, target.device), ticket_, ~u64{0}, target.device});
    if (!contains(call.name, "Async") && !contains(call.name, "Memset")) upload_ = &noted;
  }

  void plan_scan(const copied_range& from) {
    const u64 offset = from.address - source_->base;
    scan_region& region = job_.regions[0] = scan_plan::region_of(*source_, from.address);
    const buffer_start* const start = source_->start_of(offset);
    region.type = start && start->type != pointee::unknown ? start->type : source_->declared;
    if (is_floating(region.type)) region.element = static_cast<unsigned char>(scanned_width(region.type));
    if (region.type == pointee::integer) region.element = start->element;
    region.bytes = from.reach();
    const bool is_inside = offset <= source_->size && region.bytes <= source_->size - offset;
    const bool is_aligned = from.address % scanned_width(region.type) == 0;
    if (is_inside && is_aligned && from.skipped == 0) region.time = scan_time::around;
    if (!is_inside) region.bytes = 0;
    region.certain = region.covered = region.bytes;
    if (source_->has_zone) region.zone = source_->slack;
    job_.pitch = from.rows > 1 ? from.pitch : 0;
    job_.row_bytes = from.row_bytes;
  }

  /// CUDA refuses a range that leaves its allocation. The driver is asked about the byte that lies as far
  /// past the real end, in case it rounds sizes up. It may check a pool's memory only against the whole pool.
  static bool fits_only_with_zone(const argument_facts& end, u64 reach) {
    const locked_state state;
    const allocation* const home = state->allocations.find(end.base);
    if (!home || home->from == allocator::pool || reach > end.base + end.size + home->added - end.value)
      return false;
    const memory_identity beyond = state->driver.identity_of(end.value + reach - 1 + home->added);
    return beyond.is_known && beyond.id != home->identity;
  }

  void check_reach(const call_record& call, const argument_facts& end, const copied_range& range,
                   bool is_destination) {
    const u64 limit = end.base + end.size;
    const bool overruns = end.state == argument_state::buffer && range.reach() != 0 &&
                          (end.value > limit || range.reach() > limit - end.value);
    if (!overruns) return;
    is_refused_ = is_refused_ || fits_only_with_zone(end, range.reach());
    if (has_overrun_) return;
    has_overrun_ = true;
    const source_place* const place = place_of(call.caller, call.name);
    const locked_state state;
    copy_overran(call.name, is_destination, end, range.reach(), place, state->findings)
        .item.at(nullptr, 0, call_text(call).c_str());
    if (allocation* home = is_destination && !is_refused_ ? state->allocations.find(end.base) : nullptr)
      home->allocated->has_overrun = true;
  }

  void scan_before(const call_record& call) {
    const last_error_keeper kept;
    const stream_state state = state_of_stream(stream_);
    if (state == stream_state::capturing) locked_state()->limit(sanitizer_limit::capture, call.name);
    if (state != stream_state::running) return;
    const int device = current_ordinal();
    if (source_->device == device || source_->from == allocator::managed) {
      scan_once(job_, scan_purpose::copy, device, stream_);
    } else {
      locked_state()->limit(sanitizer_limit::other_device, call.name);
    }
  }

  cudaStream_t stream_;
  scan_job job_{};
  u64 awaited_ = 0;  ///< the latest ticket before a copy that waits for its stream
  u64 ticket_ = 0;
  transfer_record* upload_ = nullptr;  ///< of a copy that has ended when it returns
  allocation* source_ = nullptr;
  bool has_overrun_ = false;
  bool is_refused_ = false;
};

CUGUARD_DETAIL_END
