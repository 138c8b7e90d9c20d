// A launch gets a scan before it and one after it, in its own stream. The second also shows its end.
#pragma once

#include "arguments.hpp"
#include "turns.hpp"

CUGUARD_DETAIL_BEGIN

inline u64 block_count(const launch_record& launch) {
  return u64{launch.size.grid.x} * launch.size.grid.y * launch.size.grid.z;
}

/// Whether the GPU can hold the whole grid at once. A larger one leaves no room for a kernel that it awaits.
inline bool may_be_resident(const launch_record& launch, u64 multiprocessors) {
  constexpr u64 most_resident = 32;
  const u64 blocks = block_count(launch);
  const uint3 block = launch.size.block;
  const u64 threads = u64{block.x} * block.y * block.z;
  if (blocks > most_resident * multiprocessors || threads == 0 || threads > 1024) return false;
  int resident = 0;
  return blocks <= multiprocessors ||
         (succeeded(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
              &resident, launch.kernel, static_cast<int>(threads), launch.shared_bytes, 0)) &&
          blocks <= static_cast<u64>(resident) * multiprocessors);
}

class watched_launch {
 public:
  watched_launch(const launch_record& launch, const call_site& line, void** arguments, cudaStream_t stream,
                 const void* caller)
      : stream_(stream), blocks_(block_count(launch)) {
    const last_error_keeper kept;
    const stream_state where = state_of_stream(stream);
    device_ = where == stream_state::running ? current_ordinal() : -1;
    if (where == stream_state::capturing && !locked_state()->has_said(sanitizer_limit::capture)) {
      const std::string name = launch.stub ? name_of_kernel(launch) : "";
      locked_state()->limit(sanitizer_limit::capture, name);
    }
    if (device_ < 0) return;
    look_up_driver();
    job_.subject.place = is_source_file(line.file) || !caller ? nullptr : place_of(caller, nullptr);
    job_.subject.site = site_ = &site_for(launch, line, job_.subject.place);
    // Also with nothing to scan: once this launch runs, loading the scan kernel could wait for it.
    const bool is_ready = ready_scanner(device_) != nullptr;
    scanner_ = &scanner_of(*locked_state(), device_);
    stream_turn turn(*scanner_, stream_);
    turn.refresh();
    locked_state(), scanner_->streams.note_used(stream_key(stream_));
    // A persistent kernel may get its company later, in streams that do not exist yet.
    const bool may_get_company = stream_ != cudaStreamLegacy && (locked_state(), site_->launches == 0);
    const bool may_await_others = is_ready && (may_get_company || turn.is_among_several()) &&
                                  may_be_resident(launch, scanner_->workspace.multiprocessors);
    {
      const locked_state state;
      plan(*state, launch, *site_, arguments);
      take_lane(*state, is_ready, may_await_others);
      turn.claim(job_, blocks_, site_);
    }
    if (!is_ready) return;
    is_scanned_ = turn.await(job_.subject.repeat == 1) && is_pinned_;
    if (is_pinned_ && !is_scanned_) {
      ends_first_ = true;
      locked_state()->limit(sanitizer_limit::crowded, site_->in_words());
    }
    if (is_scanned_ && job_.region_count != 0) is_scanned_ = has_counted_ = submit(scan_pass::before);
  }
  watched_launch(const watched_launch&) = delete;
  watched_launch& operator=(const watched_launch&) = delete;

  /// The second scan follows even a refused launch, since it clears what the first has counted.
  void finish(cudaError_t status) {
    const last_error_keeper kept;
    const bool is_awaited = is_pinned_ && ends_first_ && status == cudaSuccess;
    const bool is_overdue = is_awaited && !stream_turn(*scanner_, stream_).await_end(job_.subject.ticket);
    job_.only_clears = status != cudaSuccess;
    const bool has_scanned = is_scanned_ && !is_overdue && submit(scan_pass::after);
    const locked_state state;
    if (is_overdue) site_->patience.note_timeout();
    const bool can_come_late = is_overdue && has_counted_ && state->launches == job_.subject.number;
    if (can_come_late) state->late = {scanner_, stream_key(stream_), job_};
    if (is_overdue) go_unscanned(*state, !can_come_late);
    if (is_pinned_) plan_.change_pins(-1);
    if (!has_scanned && has_counted_) scanner_->lanes.spoil(job_.lane);
    if (!has_scanned && !has_counted_ && is_pinned_) scanner_->lanes.cancel(job_.lane);
    if (status != cudaSuccess) return;
    if (refusal_ != 0 && !look_up_cuda(refusal_).sticky)
      state->limit(sanitizer_limit::scan_refused, look_up_cuda(refusal_).name);
    if (!site_) return;
    if (!site_->is_complete && !state->has_said(sanitizer_limit::no_sizes))
      state->limit(sanitizer_limit::no_sizes, site_->in_words());
    site_->warned |= warned_;
    for (const placed_finding& each : warnings_) state->findings.push_back(each);
  }

 private:
  void plan(sanitizer_state& state, const launch_record& launch, launch_site& site, void** arguments) {
    state.drop_late_scan();
    scan_subject& subject = job_.subject;
    begin_job(state, job_, scan_purpose::launch, stream_);
    subject.number = ++state.launches;
    subject.repeat = ++site.launches;
    site.patience.note_use();
    subject.wants_nans = state.checks.nans;
    subject.wants_infinities = state.checks.infinities;
    const uint3 grid = launch.size.grid;
    const uint3 block = launch.size.block;
    subject.shape = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}};
    launch_reach reach;
    reach.block_threads = u64{block.x} * block.y * block.z;
    reach.threads = reach.block_threads * block_count(launch);

    const u64 key = snapshot_key(launch.kernel, launch.stream, site.line);
    argument_snapshot& snapshot = snapshot_for(state, key);
    snapshot.key = key;
    snapshot.ticket = subject.ticket;
    snapshot.count = 0;
    argument_reader reader(state, job_, plan_, snapshot, device_, stream_);
    for (std::size_t i = 0; arguments && i < site.parameters.size(); ++i) {
      if (arguments[i]) reader.read(site.parameters[i], static_cast<int>(i) + 1, arguments[i], reach);
      if (site.parameters[i].bytes == 0) subject.unseen_argument = static_cast<short>(i + 1);
    }
    if (state.checks.memory) warn_of_pointers(snapshot);
    if (!plan_.finish(reach)) job_.region_count = 0;
  }

  void take_lane(sanitizer_state& state, bool is_ready, bool may_await_others) {
    stream_list& streams = scanner_->streams;
    const bool shares_queue = streams.may_share(state.hardware_queues);
    ends_first_ = shares_queue || may_await_others;
    const bool could_hold_up = (site_->patience.has_run_out() && (shares_queue || streams.has_several())) ||
                               (ends_first_ && streams.has_unscanned(stream_key(stream_)));
    job_.lane = lane_list::none;
    is_pinned_ = is_ready && !could_hold_up && open_lane(state, *scanner_, job_);
    if (is_pinned_) return plan_.change_pins(1);
    go_unscanned(state, is_ready && could_hold_up);
  }

  void go_unscanned(sanitizer_state& state, bool is_for_waiting) {
    scanner_->streams.add_unscanned(stream_key(stream_), blocks_, job_.subject.ticket);
    if (is_for_waiting && job_.region_count != 0) state.limit(sanitizer_limit::waiting, site_->in_words());
  }

  /// Not of those in structs, which often keep a pointer that is no longer used.
  void warn_of_pointers(const argument_snapshot& snapshot) {
    for (unsigned i = 0; i < snapshot.count; ++i) {
      const argument_facts& each = snapshot.arguments[i];
      const bool is_unusable =
          each.state == argument_state::freed || each.state == argument_state::other_device;
      const u64 bit = u64{1} << each.argument % 64;
      if (!is_unusable || each.member >= 0 || (site_->warned & bit) != 0) continue;
      judge_pointer(facts_of(job_.subject), each, device_, warnings_);
      warned_ |= bit;
    }
  }

  bool submit(scan_pass pass) {
    refusal_ = submit_scan(scanner_->workspace, job_, pass, stream_);
    return refusal_ == 0;
  }

  cudaStream_t stream_;
  u64 blocks_;
  int device_ = -1;
  device_scanner* scanner_ = nullptr;
  launch_site* site_ = nullptr;
  scan_job job_{};
  scan_plan plan_{job_, sanitizer().checks.memory};
  placed_findings warnings_;
  u64 warned_ = 0;
  int refusal_ = 0;
  bool is_pinned_ = false;    ///< it has a lane, and holds its allocations
  bool is_scanned_ = false;   ///< it has had its turn
  bool has_counted_ = false;  ///< the scan before it has been submitted
  bool ends_first_ = false;   ///< the host waits for it, before any scan after it
};

inline cudaError_t submit_sanitized(const launch_function& make, const launch_record& launch,
                                    const call_site& line, const void* caller) {
  const sanitizer_scope scope;
  if (!scope.is_on()) return make.submit_bare(launch);
  observers().describe_arguments = describe_arguments;
  watched_launch watch(launch, line, make.arguments, launch.stream ? launch.stream : make.default_stream,
                       caller);
  const cudaError_t status = make.submit_bare(launch);
  watch.finish(status);
  return status;
}

/// Marked as used for the library, in which nothing calls it.
__attribute__((used)) CUGUARD_DETAIL_API const launch_wrapper* sanitizing_wrapper() {
  static constexpr launch_wrapper wrapper{submit_sanitized, deliver_findings};
  return &wrapper;
}

CUGUARD_DETAIL_END
