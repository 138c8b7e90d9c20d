// The scans that stand alone: of a copy's source, or of a buffer that is about to be freed.
#pragma once

#include "turns.hpp"

CUGUARD_DETAIL_BEGIN

/// Makes another device current for a while. It is one that has a context.
class borrowed_device : uncopyable {
 public:
  explicit borrowed_device(int device) : own_(current_ordinal()), is_other_(device != own_) {
    is_current_ = !is_other_ || succeeded(cudaSetDevice(device));
  }
  ~borrowed_device() {
    if (is_other_) clear_if_failed(cudaSetDevice(own_));
  }
  bool is_current() const { return is_current_; }

 private:
  int own_;
  bool is_other_;
  bool is_current_;
};

/// Gives a job a ticket and a lane, and in a stream of the program's waits for its turn.
inline bool admit_scan(device_scanner& scanner, scan_job& job, scan_purpose purpose, cudaStream_t stream) {
  const source_place& place = *job.subject.place;
  stream_turn turn(scanner, stream);
  if (stream) turn.refresh();
  bool is_new = false;
  bool awaits_stream = false;
  bool has_turn = true;
  {
    const locked_state state;
    begin_job(*state, job, purpose, stream ? stream : scanner.workspace.stream);
    job.key = hashed_number(number_of(job.regions[0].allocated), job.key);
    if (!open_lane(*state, scanner, job)) return false;
    if (!stream) return true;
    turn.claim(job, 0, nullptr);
    is_new = !place.is_tried;
    place.patience.note_use();
    // An allocation or a free would not itself have blocked the queue behind the stream's kernel.
    awaits_stream = purpose != scan_purpose::copy && scanner.streams.may_share(state->hardware_queues);
    if (awaits_stream)
      has_turn = !place.patience.has_run_out() && !scanner.streams.has_unscanned(stream_key(stream));
  }
  const bool is_overdue = has_turn && awaits_stream && !turn.await_end(job.subject.ticket);
  has_turn = has_turn && !is_overdue && turn.await(is_new);
  const locked_state state;
  if (is_overdue) place.patience.note_timeout();
  place.is_tried = place.is_tried || has_turn;
  if (!has_turn) scanner.lanes.cancel(job.lane);
  if (!has_turn) state->limit(sanitizer_limit::crowded, place.call);
  return has_turn;
}

/// Scans the one region of `job`, whose allocation is pinned and on `device`. With no stream it uses the
/// sanitizer's own, and waits.
inline void scan_once(scan_job& job, scan_purpose purpose, int device, cudaStream_t stream) {
  const borrowed_device borrowed(device);
  device_scanner* const scanner = borrowed.is_current() ? ready_scanner(device) : nullptr;
  if (!scanner || (!stream && !has_recovered(*scanner))) return;
  cudaStream_t in = stream ? stream : scanner->workspace.stream;
  job.region_count = 1;
  if (!admit_scan(*scanner, job, purpose, stream)) return;
  if (submit_scan(scanner->workspace, job, scan_pass::after, in) != 0) {
    const locked_state state;
    return scanner->lanes.cancel(job.lane);
  }
  if (stream) return;
  if (stalls(*scanner, patience_for(job.regions[0].bytes)) && purpose == scan_purpose::copy)
    locked_state()->limit(sanitizer_limit::crowded, job.subject.place->call);
}

CUGUARD_DETAIL_END
