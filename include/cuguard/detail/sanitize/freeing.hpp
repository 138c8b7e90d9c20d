// A free checks the red zone one last time, and is remembered.
#pragma once

#include "lone_scans.hpp"
#include "shortage.hpp"

CUGUARD_DETAIL_BEGIN

/// Around a cudaFree or a cudaFreeAsync. `stream` is null for the first.
class watched_release {
 public:
  watched_release(const char* call, const void* caller, void* pointer, cudaStream_t stream)
      : pointer_(pointer), stream_(stream) {
    const sanitizer_scope scope;
    if (!scope.is_on() || !pointer) return;
    if (!stream) await_default_stream();
    make_way_for_change(number_of(pointer), stream, true);
    if (!claim(number_of(pointer))) return;
    place_ = place_of(caller, call);
    // Another thread may be scanning it, for a launch that does not use the pointer.
    while (locked_state(), home_->pins > 1) pause_for(20'000);
    if (home_->has_zone) check_zone(stream);
  }

  /// Whether the call is not to be made: cudaFreeAsync does not take the managed memory of a loan.
  bool is_put_off() const { return home_ && home_->is_loan && stream_; }

  void finish(cudaError_t status) {
    if (!home_) return;
    const sanitizer_scope scope;
    int idle_device = -1;
    {
      const locked_state state;
      home_->is_leaving = false;
      --home_->pins;
      if (status == cudaSuccess) state->allocations.retire(*home_, place_);
      if (is_put_off()) return_loan(*state, *home_, pointer_, stream_);
      if (status == cudaSuccess && !stream_ && home_->from != allocator::pool) idle_device = home_->device;
    }
    const last_error_keeper kept;
    if (idle_device >= 0) free_returned_loans(idle_device);
  }

 private:
  /// As cudaFree is about to. Only a thread that uses the legacy stream is known not to upset a capture by
  /// that.
  void await_default_stream() const {
    cudaStream_t stream = this_sanitizer_thread().default_stream;
    device_scanner* scanner = nullptr;
    if (const locked_state state; const allocation* known = state->allocations.find(number_of(pointer_))) {
      if (!known->is_freed && known->from != allocator::pool) scanner = &scanner_of(*state, known->device);
    }
    if (!scanner) return;
    const last_error_keeper kept;
    if (!can_await(*scanner, stream)) return;
    scan_job job{};
    stream_turn turn(job, stream);
    turn.take(scanner, scan_purpose::release);
    turn.await_earlier_work();
  }

  bool claim(u64 address) {
    const locked_state state;
    resolve_pointer(*state, address, home_);
    if (home_ && home_->base != address) home_ = nullptr;
    if (!home_) return false;
    judge_held_scans(*state);
    home_->is_leaving = true;
    ++home_->pins;
    return true;
  }

  void check_zone(cudaStream_t stream) const {
    const last_error_keeper kept;
    const bool may_be_freed_at_once = !stream && home_->from == allocator::pool;
    if (may_be_freed_at_once || home_->device != current_ordinal()) return;
    if (stream && state_of_stream(stream) != stream_state::running) return;
    scan_job job{};
    job.subject.place = place_;
    job.regions[0] = scan_plan::region_of(*home_, home_->base);
    job.regions[0].zone = home_->slack;
    scan_once(job, scan_purpose::release, home_->device, stream);
  }

  void* pointer_;
  cudaStream_t stream_;
  allocation* home_ = nullptr;
  const source_place* place_ = nullptr;
};

CUGUARD_DETAIL_END
