// The verdicts on the outputs of a canary, a kernel test or a comparison.
#pragma once

#include "../compare/error_map.hpp"
#include "../compare/patterns.hpp"
#include "../compare/rounding.hpp"
#include "../rules/canary_mismatch.hpp"
#include "../rules/canary_verdicts.hpp"
#include "reference_probe.hpp"

CUGUARD_DETAIL_BEGIN

inline check_subject subject_of(const test_request& request, const buffer_request& buffer) {
  check_subject subject = request.subject;
  subject.buffer = buffer.name;
  return subject;
}

/// Wider expected values, rounded once to the buffer's type. Empty if they are of that type already.
inline byte_buffer narrowed_expectation(const buffer_request& buffer) {
  byte_buffer narrowed(buffer.wider_type.size > 0 ? packed_size(buffer) : 0);
  if (narrowed.size() > 0) {
    convert_numbers(buffer.wider_type, static_cast<const char*>(buffer.expected),
                    buffer.layout.fields[0].type, narrowed.at(0), buffer.count);
  }
  return narrowed;
}

/// Each is packed.
struct output_values {
  const char* before;  ///< null where that is unknown
  const char* expected;
  const char* actual;
};

class output_verdicts {
 public:
  explicit output_verdicts(const test_request& request) : request_(&request) {}

  /// `reference` is null where the expected values were given.
  void add(const buffer_request& buffer, const output_values& values, reference_probe* reference,
           tally_reader read = tally_each) {
    passed_.elements += buffer.count;
    bool is_unproven = buffer.count > 0;
    bool is_blank = buffer.count > 0 && reference && is_poisoned(buffer);
    for_each_array(buffer, [&](number_array numbers, std::size_t field) {
      numbers.before = values.before;
      numbers.expected = values.expected;
      numbers.actual = values.actual;
      numbers.poisoned = values.before && is_poisoned(buffer);
      numbers.has_inputs = reference && reference->has_inputs();
      comparison_facts facts = compare_with_sensitivity(buffer, field, numbers, reference, read);
      if (facts.wrong > 0) examine(buffer, numbers, reference, read, facts);
      all_right_ = all_right_ && facts.wrong == 0;
      is_unproven = is_unproven && facts.expects_no_change;
      is_blank = is_blank && is_all_zero(numbers);
      add_passed_output(buffer.name, facts, passed_);
      results_.push_back({&buffer, facts});
    });
    if (is_unproven || is_blank) {
      append_item(is_blank ? passed_.blank : passed_.unproven, " and ", "%s",
                  buffer_text(subject_of(*request_, buffer)).c_str());
    }
  }

  bool all_right() const { return all_right_; }
  const passed_outputs& passed() const { return passed_; }

  /// The first wrong element that expects NaN, or a number beyond them all.
  std::size_t first_expected_nan() const {
    std::size_t first = ~std::size_t{0};
    for (const output_result& result : results_) {
      if (result.facts.first_expected_nan < first) first = result.facts.first_expected_nan;
    }
    return first;
  }

  /// Adds a finding for each wrong output.
  void judge(const device_facts& device, bool cause_is_known, report& out) const {
    for (const output_result& result : results_)
      judge_output(subject_of(*request_, *result.buffer), result.facts, device, cause_is_known, out);
  }

 private:
  struct output_result {
    const buffer_request* buffer;
    comparison_facts facts;
  };

  /// A few rounds can all happen to move a result little, but hardly by much too little, many times over.
  static bool needs_more_rounds(const comparison_facts& facts, unsigned rounds) {
    if (!allows_rounding(facts.tolerance) || facts.untouched || facts.nans == facts.count) return false;
    if (facts.wrong == 0) return rounds > 0 && rounds < 4 && facts.used > 0.5;
    if (rounds < 4) return true;
    const wrong_number& worst = facts.worst;
    const bool is_near = worst.error > worst.allowed && std::pow(worst.error / worst.allowed, rounds) < 1e9;
    return is_near && facts.nans == 0 && facts.unwritten < facts.wrong;
  }

  static comparison_facts compare_with_sensitivity(const buffer_request& buffer, std::size_t field,
                                                   number_array& numbers, reference_probe* reference,
                                                   tally_reader read) {
    while (true) {
      if (reference) numbers.sensitivities = reference->sensitivities(buffer, field);
      const comparison_facts facts =
          compare_numbers(numbers, tolerance_for(numbers.type, *buffer.options), read);
      if (!reference || !needs_more_rounds(facts, reference->rounds()) || !reference->refine(buffer, numbers))
        return facts;
    }
  }

  /// The rounds that settle a verdict leave some sensitivities too low, which makes rounding look coarser.
  static bool may_be_finer(const rounding_facts& rounding) {
    const bool is_fine = rounding.kind >= likeness::rounding && rounding.arithmetic != precision::bf16;
    return !is_fine && rounding.usual > 0 && rounding.usual < limits_of(precision::bf16).relative / 2;
  }

  void examine(const buffer_request& buffer, number_array numbers, reference_probe* reference,
               tally_reader read, comparison_facts& facts) const {
    find_pattern(numbers, facts);
    if (request_->subject.kind != check_kind::canary) draw_map(numbers, facts);
    numbers.has_inputs = numbers.sensitivities != nullptr;
    rounding_facts& rounding = facts.rounding = liken_to_rounding(numbers, facts, read);
    if (reference && numbers.sensitivities && may_be_finer(rounding)) {
      while (reference->refine(buffer, numbers)) continue;
      rounding = liken_to_rounding(numbers, facts, read);
    }
    if (!is_float(numbers.type) || numbers.type.size < 4 || facts.worst.error == 0 || facts.nans > 0) return;
    if (reference) {
      rounding.reference_may_be_at_fault =
          facts.unwritten == 0 && facts.tolerance.is_default &&
          reference->rounds_by_as_much(buffer, numbers, facts.greatest_absolute);
    } else {
      rounding.reference_may_be_at_fault =
          buffer.wider_type.size == 0 && rounding.arithmetic <= precision::f32 &&
          (rounding.kind == likeness::too_few || rounding.kind == likeness::built_up);
    }
  }

  const test_request* request_;
  list<output_result> results_;
  passed_outputs passed_;
  bool all_right_ = true;
};

CUGUARD_DETAIL_END
