// Runs a user's canary or kernel test, on the caller's thread, since the operation may depend on that
// thread's state.
#pragma once

#include "dead_context.hpp"
#include "test_data.hpp"

CUGUARD_DETAIL_BEGIN

/// One run of the GPU operation: start, call, conclude.
class test_run {
 public:
  /// `before` is the data's image, or one with other contents where they should not matter.
  test_run(test_data& data, const byte_buffer& before, workspace& space, const pending_error& earlier)
      : data_(data), request_(data.request()), before_(before), space_(space), earlier_(earlier) {}

  /// False, with a finding, if the device cannot be used.
  bool start(const byte_buffer& image, report& out) {
    space_.upload(image);
    space_.wait();
    wait_for_others();  // the operation's other inputs may still be on their way
    if (!space_.ok()) {
      report_unusable_device(request_.subject, space_, out);
      return false;
    }
    record_live_context();
    device_ = probe_current_device();
    return true;
  }

  void call(cudaStream_t stream, report& out) {
    out = request_.on_gpu(request_, space_.at(0), stream, threw_);
    unchecked_ = earlier_.take_newer();
  }

  /// `out` holds what the operation returned.
  void conclude(report& out) {
    read_results();
    if (is_fault(space_.status())) {
      record_fault(subject_text(request_.subject).c_str(), request_.file, request_.line);
      diagnose_operation_fault(request_.subject, space_.status(), out);
      return operation_faulted(request_.subject, out);
    }
    // An operation that ends by checking the last error has met the one from before it.
    if (all_right_ && earlier_.was_left_pending(out.code())) {
      out = {};
      threw_ = false;
    }
    if (unchecked_ != 0 && unchecked_ != out.code() && unchecked_ != space_.status())
      out.merge(diagnose_unchecked(unchecked_, all_right_));
    if (threw_) {
      operation_threw(request_.subject, out);
    } else if (space_.ok() && (all_right_ || space_.round_trip(before_, device_, out))) {
      judge(out);
    } else if (!space_.ok()) {
      out.merge(space_.failure_cause());
      check_not_run(request_.subject, out);
    }
  }

  /// Whether the run failed by what it wrote, and by no call or launch.
  bool gave_wrong_results() const { return gave_wrong_results_; }
  const byte_buffer& after() const { return after_; }

 private:
  bool is_canary() const { return request_.subject.kind == check_kind::canary; }

  /// A canary may run beside other work, so it waits for the whole device only where it must.
  void wait_for_others() {
    if (is_canary()) return space_.wait_for_default_streams();
    space_.wait_for_device();
  }

  void read_results() {
    wait_for_others();
    download_and_compare();
    if (!space_.ok() || all_right_ || !is_canary()) return;
    space_.wait_for_device();  // the operation may have a stream of its own
    download_and_compare();
  }

  void download_and_compare() {
    space_.download(after_);
    if (!space_.ok()) return;
    outputs_ = data_.compare_outputs(before_, after_);
    stray_writes_ = {};
    data_.judge_stray_writes(before_, after_, device_, stray_writes_);
    all_right_ = outputs_.all_right() && stray_writes_.empty();
  }

  /// `out` holds what the operation returned, and the errors that it left unchecked.
  void judge(report& out) {
    const bool cause_is_known = !out.ok();
    gave_wrong_results_ = !all_right_ && !cause_is_known;
    const std::size_t first_wrong = out.findings().size();
    outputs_.judge(device_, cause_is_known, out);
    if (!cause_is_known && !outputs_.all_right())
      out.merge(name_unfit_libraries(probe_code(device_, nullptr), out.findings()[first_wrong]));
    out.merge(stray_writes_);
    if (all_right_ && cause_is_known) name_the_test(request_.subject, outputs_.passed().elements, out);
    if (all_right_ && !cause_is_known) check_passed(request_.subject, outputs_.passed(), device_, out);
  }

  test_data& data_;
  const test_request& request_;
  const byte_buffer& before_;
  workspace& space_;
  const pending_error& earlier_;
  byte_buffer after_{before_.size()};
  device_facts device_;
  output_verdicts outputs_{request_};
  report stray_writes_;
  int unchecked_ = 0;
  bool threw_ = false;
  bool all_right_ = false;
  bool gave_wrong_results_ = false;
};

inline bool accept_request(const test_request& request, report& out) {
  for (std::size_t i = 0; i < request.buffer_count; ++i) {
    buffer_request& buffer = request.buffers[i];
    const std::string what = refused_text(subject_of(request, buffer));
    out = request.subject.kind == check_kind::canary && buffer.count == 0
              ? refusal(printed("%s has no elements, so it could never fail", what.c_str()),
                        "give it at least one expected value")
              : check_buffer(buffer, what.c_str());
    if (!out.empty()) return false;
  }
  return is_device_free(subject_text(request.subject).c_str(), out);
}

inline void run_once(test_data& data, report& out) {
  pending_error earlier;
  const relaxed_capture relaxed;
  int status = 0;
  {
    workspace space(data.image().size());
    test_run run(data, data.image(), space, earlier);
    if (run.start(data.image(), out)) {
      run.call(space.stream(), out);
      run.conclude(out);
    }
    status = space.status();
  }
  earlier.add_to(out, is_fault(status) ? status : 0);
}

CUGUARD_DETAIL_API report run_test(const test_request& request) {
  report out;
  if (accept_request(request, out)) {
    test_data data(request);
    if (data.prepare(out)) run_once(data, out);
  }
  place_findings(request.file, request.line, out);
  return out;
}

CUGUARD_DETAIL_END
