// A launch gets a scan before it and one after it.
#pragma once

#include "arguments.hpp"
#include "turns.hpp"

CUGUARD_DETAIL_BEGIN

class watched_launch : uncopyable {
 public:
  watched_launch(const launch_record& launch, const call_site& line, void** arguments, cudaStream_t stream,
                 const void* caller)
      : stream_(stream), turn_(job_, stream) {
    const last_error_keeper kept;
    const stream_state where = state_of_stream(stream);
    device_ = where == stream_state::running ? current_ordinal() : -1;
    if (where == stream_state::capturing && !locked_state()->has_said(sanitizer_limit::capture)) {
      const std::string name = launch.stub ? name_of_kernel(launch) : "";
      locked_state()->limit(sanitizer_limit::capture, name);
    }
    if (device_ < 0) return;
    note_use_of(stream);
    look_up_driver();
    job_.subject.place = is_source_file(line.file) || !caller ? nullptr : place_of(caller, nullptr);
    job_.subject.site = site_ = &site_for(launch, line, job_.subject.place);
    // Also with nothing to scan: once this launch runs, loading the scan kernel could wait for it.
    scanner_ = ready_scanner(device_);
    turn_.take(scanner_, scan_purpose::launch);
    {
      const locked_state state;
      is_pinned_ = plan(*state, launch, arguments) && scanner_;
      if (is_pinned_) plan_.change_pins(1);
    }
    if (!scanner_) return;
    if (is_pinned_) {
      scan_beforehand();
    } else if (turn_.is_beside_owed_scan()) {
      const bool has_caught_up = catch_up(*scanner_, stream_) == 0;
      write_off_rivals(*locked_state(), job_, has_caught_up);
    }
    book_registers(launch);
  }

  void finish(cudaError_t status) {
    const last_error_keeper kept;
    if (is_pinned_ || registers_ != 0) follow_up(status == cudaSuccess);
    const locked_state state;
    if (is_pinned_) plan_.change_pins(-1);
    if (status != cudaSuccess || !site_) return;
    note_failed_scan(*state, status_, if_late_, job_);
    if (!site_->is_complete && !state->has_said(sanitizer_limit::no_sizes))
      state->limit(sanitizer_limit::no_sizes, site_->in_words());
    site_->warned |= warned_;
    for (const placed_finding& each : warnings_) state->findings.push_back(each);
  }

 private:
  /// False if the launch can change nothing that is watched.
  bool plan(sanitizer_state& state, const launch_record& launch, void** arguments) {
    scan_subject& subject = job_.subject;
    subject.number = ++state.launches;
    subject.repeat = ++site_->launches;
    subject.wants_nans = state.checks.nans;
    subject.wants_infinities = state.checks.infinities;
    const uint3 grid = launch.size.grid;
    const uint3 block = launch.size.block;
    subject.shape = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}};
    launch_reach reach;
    reach.block_threads = u64{block.x} * block.y * block.z;
    threads_ = reach.threads = reach.block_threads * grid.x * grid.y * grid.z;

    const u64 key = snapshot_key(launch.kernel, launch.stream, site_->line);
    argument_snapshot& snapshot = snapshot_for(state, key);
    snapshot.key = key;
    snapshot.ticket = subject.ticket;
    snapshot.count = 0;
    argument_reader reader(state, job_, plan_, snapshot, device_, stream_);
    const list<parameter>& parameters = site_->parameters;
    for (std::size_t i = 0; arguments && i < parameters.size(); ++i) {
      if (arguments[i]) reader.read(parameters[i], static_cast<int>(i) + 1, arguments[i], reach);
      if (parameters[i].bytes == 0) subject.unseen_argument = static_cast<short>(i + 1);
    }
    for (unsigned i = 0; i < snapshot.count; ++i) {
      has_host_memory_ = has_host_memory_ || snapshot.arguments[i].state == argument_state::pinned;
      if (state.checks.memory) warn_of_pointer(snapshot.arguments[i]);
    }
    return plan_.finish(reach);
  }

  /// Not of those in structs, which often keep a pointer that is no longer used.
  void warn_of_pointer(const argument_facts& given) {
    const bool is_unusable =
        given.state == argument_state::freed || given.state == argument_state::other_device;
    const u64 bit = u64{1} << given.argument % 64;
    if (!is_unusable || given.member >= 0 || (site_->warned & bit) != 0) return;
    judge_pointer(facts_of(job_.subject), given, device_, warnings_);
    warned_ |= bit;
  }

  /// Whether it has more threads than the GPU can hold at once.
  bool is_oversized() const { return threads_ > u64{2048} * scanner_->workspace.multiprocessors; }

  /// A kernel that can read the host's memory is the likeliest to be waiting, and may not wait for ever. An
  /// oversized one is the likeliest to be only slow.
  long patience() const { return has_host_memory_ ? a_moment : is_oversized() ? half_a_minute : two_seconds; }

  void scan_beforehand() {
    status_ = turn_.await_earlier_work();
    if (status_ == 0) {
      if_late_ = sanitizer_limit::crowded;
      job_.began = ++locked_state()->tickets;
      status_ = run_pass(*scanner_, job_, scan_pass::before);
    }
    write_off_rivals(*locked_state(), job_, status_ == 0);
  }

  /// Not of a launch with less than a warp for each multiprocessor.
  void book_registers(const launch_record& launch) {
    const uint3 grid = launch.size.grid;
    const uint3 block = launch.size.block;
    const u64 warps = (u64{block.x} * block.y * block.z + 31) / 32 * grid.x * grid.y * grid.z;
    const u64 multiprocessors = scanner_->workspace.multiprocessors;
    kernel_facts kernel;
    if (warps < multiprocessors || is_oversized() || probe_kernel(launch.kernel, kernel) != 0) return;
    const u64 registers = warps * registers_of_a_warp(kernel.registers);
    const scan_session between_scans(*scanner_);
    const locked_state state;
    if (!scanner_->registers.can_hold(registers)) return;
    // No wait covers it until it has been submitted.
    scanner_->registers.take(stream_key(stream_, device_), ~u64{0}, registers_ = registers);
  }

  void follow_up(bool was_launched) {
    const u64 key = stream_key(stream_, device_);
    const u64 ticket = ++locked_state()->tickets;
    if (registers_ != 0) locked_state(), scanner_->registers.take(key, ticket, registers_);
    const bool is_scanned = is_pinned_ && was_launched && status_ == 0;
    int status = status_ != 0 ? status_ : await_stream(stream_, site_->patience, patience());
    if (status == 0) note_wait({device_, key, ticket});
    if (status == 0 && is_scanned) status = conclude(*scanner_, job_);
    if (is_scanned && status != cudaErrorNotReady) status_ = status;
    if (status != cudaErrorNotReady) return;
    if (is_scanned) turn_.owe_scan(patience());
    if (stream_ == cudaStreamLegacy || !is_blocking(stream_)) return;
    const locked_state state;
    add_link(*state, {key, stream_key(cudaStreamLegacy, device_), state->tickets});
  }

  cudaStream_t stream_;
  int device_ = -1;
  device_scanner* scanner_ = nullptr;
  launch_site* site_ = nullptr;
  scan_job job_{};
  scan_plan plan_{job_, sanitizer().checks.memory};
  stream_turn turn_;
  u64 threads_ = 0;
  bool has_host_memory_ = false;
  bool is_pinned_ = false;  ///< there is something to scan
  u64 registers_ = 0;       ///< that it has booked
  placed_findings warnings_;
  u64 warned_ = 0;
  int status_ = 0;  ///< of the latest wait or scan
  sanitizer_limit if_late_ = sanitizer_limit::waiting;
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
