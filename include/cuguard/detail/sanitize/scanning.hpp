// Gets a GPU ready for scans, and makes those of a job.
#pragma once

#include "../facts/numbers.hpp"
#include "reading.hpp"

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
  static_assert(sizeof(scan_answer) <= page);
  device_scanner* each = state.scanners;
  while (each && each->ordinal != device) each = each->next;
  if (each) return *each;
  // A whole page, since CUDA pins those, and refuses a range of the program's that shares one.
  const auto block = reinterpret_cast<std::size_t>(std::calloc(2 * page, 1));
  each = ::new (std::malloc(sizeof(device_scanner))) device_scanner;
  each->ordinal = device;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  each->answer = reinterpret_cast<scan_answer*>((block / page + 1) * page);
  each->next = state.scanners;
  return *(state.scanners = each);
}

/// With no lock held, and no other thread at it.
inline void prepare_scanner(device_scanner& scanner) {
  const relaxed_capture relaxed;
  scan_workspace made;
  kernel_facts kernel;
  made.kernel = find_scan_kernel(scanner.newest_unfit, kernel);
  const int status =
      made.kernel ? make_workspace(scanner.ordinal, scanner.answer, sanitizer().hardware_queues, made) : 0;
  const locked_state state;
  made.identity = state->driver.identity_of(number_of(made.scratch)).id;
  made.context = state->driver.context();
  scanner.workspace = made;
  scanner.registers = {made.multiprocessors, kernel.registers};
  scanner.is_preparing = false;
  scanner.is_behind = true;
  scanner.is_ready = made.kernel && status == 0;
  scanner.has_failed = !scanner.is_ready;
  if (!made.kernel) {
    scanner.newest_unfit = newest_scan_kernel();
    state->limit(sanitizer_limit::no_kernel, printed("device %d", scanner.ordinal));
  } else if (status != 0 && !look_up_cuda(status).sticky) {
    state->limit(sanitizer_limit::no_workspace, look_up_cuda(status).name);
  }
}

/// The scanner of the current device, which is `device`; null if there can be none for now. Preparing one may
/// wait as an allocation does, so after a failure only an allocation `may_retry`.
inline device_scanner* ready_scanner(int device, bool may_retry = false) {
  device_scanner* scanner = nullptr;
  for (;; pause_for(100'000)) {
    const locked_state state;
    scanner = &scanner_of(*state, device);
    if (scanner->is_preparing) continue;
    const scan_workspace& workspace = scanner->workspace;
    const memory_identity now = state->driver.identity_of(number_of(workspace.scratch));
    if (scanner->is_ready && !now.is_known) return nullptr;
    if (scanner->is_ready && now.id == workspace.identity) {
      const void* const context = state->driver.context();
      if (!context || !workspace.context || context == workspace.context) return scanner;
      state->limit(sanitizer_limit::other_context);
      return nullptr;
    }
    if (state->has_said(sanitizer_limit::no_kernel) && scanner->newest_unfit == newest_scan_kernel())
      return nullptr;
    if (scanner->has_failed && !may_retry) return nullptr;
    scanner->loans = {};  // the device may have been reset
    scanner->is_ready = false;
    scanner->is_preparing = true;
    break;
  }
  prepare_scanner(*scanner);
  return (locked_state(), scanner->is_ready) ? scanner : nullptr;
}

/// Gives a job its ticket, before its regions are planned.
inline void begin_job(sanitizer_state& state, scan_job& job, scan_purpose purpose, cudaStream_t stream) {
  job.subject.purpose = purpose;
  job.subject.lane = lane_owner(stream);
  job.subject.ticket = ++state.tickets;
  job.key =
      hashed_number(state.generation,
                    hashed_number(number_of(job.subject.site) + number_of(job.subject.place), hashed("")));
}

enum class scan_pass : unsigned char { fill, before, after, inputs };

inline scan_range range_of(const scan_region& region, scan_pass pass) {
  const bool has_values = pass == scan_pass::inputs
                              ? region.time == scan_time::on_demand
                              : pass == scan_pass::fill || region.time == scan_time::around ||
                                    (region.time == scan_time::before && pass == scan_pass::before);
  return {region.address, has_values ? region.bytes : 0, region.base + region.size,
          pass == scan_pass::inputs ? 0 : region.zone, region.type};
}

inline void copy_answer(const scan_answer& answer, scan_pass pass, scan_job& job) {
  for (unsigned i = 0; i < job.region_count; ++i) {
    scanned_region& found = job.found[i];
    if (pass == scan_pass::inputs && found.region.time != scan_time::on_demand) continue;
    (pass == scan_pass::after ? found.after : found.before) = answer.tallies[i];
    if (pass == scan_pass::after && found.after.of[nans].count != 0)
      std::memcpy(found.sample, answer.samples[i], sizeof found.sample);
  }
}

/// Runs one scan to its end, on the current device. Returns as scan_session::run does.
inline int run_pass(device_scanner& scanner, scan_job& job, scan_pass pass) {
  scan_order order{nullptr, nullptr, 0, job.pitch, job.row_bytes, job.region_count, pass == scan_pass::fill,
                   {}};
  for (unsigned i = 0; i < job.region_count; ++i) order.ranges[i] = range_of(job.regions[i], pass);
  while (job.found.size() < job.region_count)
    job.found.push_back({job.regions[job.found.size()], {}, {}, {}});
  int status = cudaErrorNotReady;
  scanner.for_registers.await(two_seconds, [&] {
    const scan_session session(scanner);
    if (!(locked_state(), scanner.registers.has_room())) return int{cudaErrorNotReady};
    status = session.run(order);
    if (status == 0) copy_answer(*scanner.answer, pass, job);
    return 0;
  });
  return status;
}

/// The last scan of a job, and the verdict on it.
inline int conclude(device_scanner& scanner, scan_job& job) {
  if (const int status = run_pass(scanner, job, scan_pass::after)) return status;
  unsigned events = 0;
  bool has_inputs = false;
  u64 hash = job.key;
  for (const scanned_region& each : job.found) {
    const unsigned own = events_of(job.subject, each);
    events |= own;
    hash = scrambled(hash ^ own);
    has_inputs = has_inputs || each.region.time == scan_time::on_demand;
  }
  u64& judged = sanitizer().judged[hash % (sizeof sanitizer().judged / sizeof hash)];
  if (events == 0 || (locked_state(), judged == hash)) return 0;
  if (has_inputs && (events & scan_event::of_values) != 0) {
    if (const int status = run_pass(scanner, job, scan_pass::inputs)) return status;
  }
  const locked_state state;
  if (judge_job(*state, job)) judged = hash;
  return 0;
}

/// Says why a scan was not made, unless a fault is the reason.
inline void note_failed_scan(sanitizer_state& state, int status, sanitizer_limit if_late,
                             const scan_job& job) {
  const auto example = [&] {
    return job.subject.site ? job.subject.site->in_words() : job.subject.place->call;
  };
  if (status == cudaErrorNotReady) {
    state.limit(if_late, example());
  } else if (status == cudaErrorInvalidResourceHandle) {
    state.limit(sanitizer_limit::other_device, example());
  } else if (status != 0 && !look_up_cuda(status).sticky) {
    state.limit(sanitizer_limit::scan_refused, look_up_cuda(status).name);
  }
}

CUGUARD_DETAIL_END
