// Takes a GPU operation through stress_kernel's conditions, and finds the one that breaks it.
#pragma once

#include "stress_conditions.hpp"

CUGUARD_DETAIL_BEGIN

class stress_test {
 public:
  stress_test(test_data& data, const stress_request& stress, condition_runner& runner)
      : request_(data.request()), stress_(stress), runner_(runner) {}

  report run() {
    report out = repeat_ordinary_run();
    std::string passed = counted(static_cast<std::size_t>(stress_.options.repeats), "ordinary run");
    const auto try_condition = [&](const stress_condition& condition, const char* name) {
      if (!out.ok()) return;
      const stress_outcome outcome = runner_.run(condition);
      if (outcome.kind == stress_outcome::right) append_item(passed, "; ", "%s", name);
      if (outcome.kind == stress_outcome::skipped) out.merge(outcome.out);
      if (!outcome.out.ok()) out = explain(condition, outcome);
    };
    try_condition({condition_kind::filled, filling::nan}, "NaN in unused memory");
    try_condition({condition_kind::filled, filling::huge}, "huge values there");
    try_condition({condition_kind::filled, filling::hugely_negative}, "hugely negative ones");
    try_condition({condition_kind::filled, filling::zero}, "zeros");
    try_condition({condition_kind::shared_memory}, "NaN in shared memory");
    if (stress_.takes_stream) try_condition({condition_kind::late_inputs}, "late inputs");
    if (stress_.takes_stream && stress_.options.capture) try_condition({condition_kind::graph}, "a graph");
    for (finding& item : out.findings()) {
      if (item.id() != ids::canary_passed) continue;
      item.fact("conditions", "%s", passed.c_str());
      if (!stress_.takes_stream)
        item.fact("left_out", "late inputs, and capture in a graph: the operation takes no cudaStream_t");
    }
    return out;
  }

 private:
  static void add_outcome(const stress_outcome& outcome, std::string& outcomes) {
    append_item(outcomes, ", ", "%s", outcome.kind == stress_outcome::right ? "right" : "wrong");
  }

  static report failure_under(const stress_condition& condition, report out) {
    name_condition(condition, out);
    return out;
  }

  report repeat_ordinary_run() {
    const stress_outcome first = runner_.run({});
    if (first.kind == stress_outcome::failed) return failure_under({}, first.out);
    std::string outcomes;
    add_outcome(first, outcomes);
    report wrong = first.out;
    report notes;
    bool is_mixed = false;
    for (int run = 1; run < stress_.options.repeats; ++run) {
      const stress_outcome next = runner_.run({});
      if (next.kind == stress_outcome::failed) return failure_under({}, next.out);
      add_outcome(next, outcomes);
      is_mixed = is_mixed || next.kind != first.kind;
      if (wrong.ok()) wrong = next.out;
      if (notes.empty()) note_differing_bits(first.after, next.after, notes);
    }
    if (is_mixed) return right_only_sometimes(request_.subject, {}, outcomes, wrong);
    if (first.kind == stress_outcome::wrong) return find_cure(first.out);
    report out = first.out;
    out.merge(notes);
    return out;
  }

  /// For an operation that is wrong in every ordinary run: looks for a condition under which it is right.
  report find_cure(const report& wrong) {
    list<stress_condition> cures;
    if (stress_.takes_stream) cures.push_back({condition_kind::default_stream});
    for (std::size_t i = 0; i < request_.buffer_count; ++i) {
      const buffer_request& buffer = request_.buffers[i];
      if (is_scratch(buffer))
        cures.push_back({condition_kind::filled, filling::zero, filled_part::scratch, buffer.name});
    }
    for (const stress_condition& cure : cures) {
      for (int run = 1;; ++run) {
        const stress_outcome outcome = runner_.run(cure);
        if (runner_.has_timed_out() || is_fault(runner_.status())) return failure_under(cure, outcome.out);
        if (outcome.kind != stress_outcome::right) break;
        if (run == 3) return right_only_under(request_.subject, cure, wrong);
      }
    }
    return failure_under({}, wrong);
  }

  void note_differing_bits(const byte_buffer& one, const byte_buffer& other, report& out) const {
    for (std::size_t i = 0; i < request_.buffer_count; ++i) {
      const buffer_request& buffer = request_.buffers[i];
      if (buffer.options && !(test_data::packed(buffer, one) == test_data::packed(buffer, other)))
        results_differ_in_bits(subject_of(request_, buffer), out);
    }
  }

  /// A condition is blamed only if it breaks the operation three times in a row.
  report explain(const stress_condition& condition, const stress_outcome& first) {
    if (first.kind == stress_outcome::failed) return failure_under(condition, first.out);
    std::string outcomes;
    add_outcome(first, outcomes);
    for (int run = 1; run < 3; ++run) {
      const stress_outcome next = runner_.run(condition);
      if (next.kind == stress_outcome::failed) return failure_under(condition, next.out);
      add_outcome(next, outcomes);
      if (next.kind == stress_outcome::right)
        return right_only_sometimes(request_.subject, condition, outcomes, first.out);
    }
    if (condition.kind == condition_kind::filled) return find_filled_part(condition, first.out);
    return broken_by_condition(request_.subject, condition, first.out);
  }

  /// Fills one part at a time.
  report find_filled_part(const stress_condition& whole, const report& failed) {
    for (std::size_t i = 0; i < 2 * request_.buffer_count; ++i) {
      const buffer_request& buffer = request_.buffers[i / 2];
      const bool inside = i % 2 == 1;
      if (inside && has_contents(buffer)) continue;
      const filled_part part = !inside          ? filled_part::around
                               : buffer.options ? filled_part::output
                                                : filled_part::scratch;
      const stress_condition condition{whole.kind, whole.byte, part, buffer.name};
      const stress_outcome outcome = runner_.run(condition);
      if (outcome.kind == stress_outcome::failed) return failure_under(condition, outcome.out);
      if (outcome.kind == stress_outcome::wrong)
        return broken_by_condition(request_.subject, condition, outcome.out);
    }
    return broken_by_condition(request_.subject, whole, failed);
  }

  const test_request& request_;
  const stress_request& stress_;
  condition_runner& runner_;
};

inline void run_all_conditions(test_data& data, const stress_request& stress, report& out) {
  pending_error earlier;
  int status = 0;
  {
    condition_runner runner(data, stress, earlier);
    out = stress_test(data, stress, runner).run();
    if (runner.has_timed_out()) return;
    status = runner.status();
  }
  earlier.add_to(out, is_fault(status) ? status : 0);
}

CUGUARD_DETAIL_API report run_stress(const test_request& request, const stress_request& stress) {
  report out;
  if (is_nan(double_type(), bits_of(stress.options.timeout)) || stress.options.timeout <= 0 ||
      stress.options.repeats < 1) {
    out = refusal(printed("%s needs a timeout above 0 seconds, and at least 1 repeat",
                          refused_text(request.subject).c_str()),
                  "leave them out for the defaults");
  } else if (accept_request(request, out)) {
    test_data data(request);
    if (data.prepare(out)) run_all_conditions(data, stress, out);
  }
  place_findings(request.file, request.line, out);
  return out;
}

CUGUARD_DETAIL_END
