// The scans that stand alone: of a copy's source, of a buffer that is about to be freed, and the fill of a
// new one.
#pragma once

#include "turns.hpp"

CUGUARD_DETAIL_BEGIN

/// Scans or fills the one region of `job`, whose allocation is on `device` and cannot be freed meanwhile. It
/// follows the work in `stream`, if that is not null. False if it could not be done.
inline bool scan_once(scan_job& job, scan_purpose purpose, int device, cudaStream_t stream) {
  const bool is_fill = purpose == scan_purpose::allocation;
  const borrowed_device borrowed(device);
  device_scanner* const scanner = borrowed.is_current() ? ready_scanner(device, is_fill) : nullptr;
  if (!scanner) return false;
  // The program expects no kernel here, and another of its threads may be using that memory.
  if (const locked_state state; scanner->has_exclusive_memory)
    return state->limit(sanitizer_limit::exclusive, job.subject.place->call), false;
  stream_turn turn(job, stream);
  turn.take(scanner, purpose);
  job.region_count = 1;
  job.key = hashed_number(number_of(job.regions[0].allocated), job.key);
  int status = turn.await_earlier_work();
  job.subject.wants_nans =
      purpose == scan_purpose::copy && sanitizer().checks.nans && locked_state()->has_unwatched_launches();
  const sanitizer_limit if_late = is_fill       ? sanitizer_limit::busy
                                  : status != 0 ? sanitizer_limit::waiting
                                                : sanitizer_limit::crowded;
  if (status == 0) status = is_fill ? run_pass(*scanner, job, scan_pass::fill) : conclude(*scanner, job);
  note_failed_scan(*locked_state(), status, if_late, job);
  return status == 0;
}

CUGUARD_DETAIL_END
