// Gets a GPU ready for scans, and a scan ready for the GPU.
#pragma once

#include "reading.hpp"
#include "scan_plan.hpp"

CUGUARD_DETAIL_BEGIN

/// Where a hook's stream stands. `unusable` means that the program's own call is about to fail.
enum class stream_state : unsigned char { running, capturing, unusable };

inline stream_state state_of_stream(cudaStream_t stream) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (!succeeded(cudaStreamIsCapturing(stream, &capture))) return stream_state::unusable;
  return capture == cudaStreamCaptureStatusNone ? stream_state::running : stream_state::capturing;
}

inline int current_ordinal() {
  int device = -1;
  return succeeded(cudaGetDevice(&device)) ? device : -1;
}

/// Once the runtime has started.
inline void look_up_driver() {
  if (locked_state()->has_driver) return;
  driver_queries driver;
  driver.look_up();
  const locked_state state;
  state->driver = driver;
  state->has_driver = true;
}

inline device_scanner& scanner_of(sanitizer_state& state, int device) {
  constexpr std::size_t page = 65536;
  device_scanner* each = state.scanners;
  while (each && each->ordinal != device) each = each->next;
  if (each) return *each;
  // Whole pages, since CUDA pins them, and refuses a range of the program's that shares one.
  const auto block = reinterpret_cast<std::size_t>(std::calloc(sizeof(scan_log) + 2 * page, 1));
  each = ::new (std::malloc(sizeof(device_scanner))) device_scanner;
  each->ordinal = device;
  each->log = reinterpret_cast<scan_log*>((block / page + 1) * page);  // NOLINT(performance-no-int-to-ptr)
  each->next = state.scanners;
  return *(state.scanners = each);
}

/// With no lock held, and no other thread at it.
inline void prepare_scanner(device_scanner& scanner) {
  const relaxed_capture relaxed;
  scan_workspace made;
  made.kernel = find_scan_kernel(scanner.newest_unfit);
  const int status =
      made.kernel ? make_workspace(scanner.ordinal, scanner.log, sanitizer().hardware_queues, made) : 0;
  const locked_state state;
  made.identity = state->driver.identity_of(number_of(made.scratch)).id;
  made.context = state->driver.context();
  scanner.workspace = made;
  scanner.is_preparing = false;
  scanner.is_stalled = status == cudaErrorNotReady;
  scanner.is_ready = made.kernel && status == 0;
  scanner.has_failed = !scanner.is_ready && !scanner.is_stalled;
  if (!made.kernel) {
    scanner.newest_unfit = newest_scan_kernel();
    state->limit(sanitizer_limit::no_kernel, printed("device %d", scanner.ordinal));
  } else if (status != 0 && !look_up_cuda(status).sticky) {
    state->limit(scanner.is_stalled ? sanitizer_limit::busy : sanitizer_limit::no_workspace,
                 look_up_cuda(status).name);
  }
}

/// Waits for the scanner's own stream, and notes whether it had to give up.
inline bool stalls(device_scanner& scanner, long patience) {
  const relaxed_capture relaxed;
  const bool is_stalled = wait_briefly(scanner.workspace.stream, patience) == cudaErrorNotReady;
  const locked_state state;
  return scanner.is_stalled = is_stalled;
}

/// Whether the scanner's own stream has caught up since a wait for it was given up.
inline bool has_recovered(device_scanner& scanner) {
  if (!(locked_state(), scanner.is_stalled)) return true;
  const relaxed_capture relaxed;
  if (!succeeded(cudaStreamQuery(scanner.workspace.stream))) return false;
  const locked_state state;
  scanner.is_stalled = false;
  scanner.is_ready = true;
  return true;
}

/// The scanner of the current device, which is `device`; null if there can be none for now. Preparing one may
/// wait as an allocation does, so after a failure only an allocation `may_retry`.
inline device_scanner* ready_scanner(int device, bool may_retry = false) {
  device_scanner* scanner = nullptr;
  bool prepares = false;
  for (;; pause_for(100'000)) {
    const locked_state state;
    scanner = &scanner_of(*state, device);
    if (scanner->is_preparing) continue;
    const scan_workspace& workspace = scanner->workspace;
    const bool has_workspace = scanner->is_ready || scanner->is_stalled;
    const memory_identity now = state->driver.identity_of(number_of(workspace.scratch));
    if (has_workspace && !now.is_known) return nullptr;
    if (has_workspace && now.id == workspace.identity) {
      const void* const context = state->driver.context();
      if (context && workspace.context && context != workspace.context) {
        state->limit(sanitizer_limit::other_context);
        return nullptr;
      }
      if (scanner->is_ready) return scanner;
      break;
    }
    if (state->has_said(sanitizer_limit::no_kernel) && scanner->newest_unfit == newest_scan_kernel())
      return nullptr;
    if (scanner->has_failed && !may_retry) return nullptr;
    read_logs(*state);  // the device may have been reset
    std::memset(static_cast<void*>(scanner->log), 0, offsetof(scan_log, records));
    scanner->lanes = {};
    scanner->loans = {};
    scanner->is_ready = scanner->is_stalled = false;
    scanner->is_preparing = prepares = true;
    break;
  }
  if (prepares) prepare_scanner(*scanner);
  return has_recovered(*scanner) && (locked_state(), scanner->is_ready) ? scanner : nullptr;
}

/// Gives a job its ticket, before its regions are planned.
inline void begin_job(sanitizer_state& state, scan_job& job, scan_purpose purpose, cudaStream_t stream) {
  job.subject.purpose = purpose;
  job.subject.lane = lane_owner(stream);
  job.subject.settled = settled_ticket(state, job.subject.lane);
  job.subject.ticket = ++state.tickets;
  job.key =
      hashed_number(state.generation,
                    hashed_number(number_of(job.subject.site) + number_of(job.subject.place), hashed("")));
}

inline bool open_lane(sanitizer_state& state, device_scanner& scanner, scan_job& job) {
  job.lane = scanner.lanes.open(job.subject.lane, job.subject.ticket, *scanner.log);
  if (job.lane == lane_list::none) state.limit(sanitizer_limit::many_streams);
  return job.lane != lane_list::none;
}

CUGUARD_DETAIL_END
