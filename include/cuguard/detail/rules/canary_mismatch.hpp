// The findings on a buffer: wrong values, writes outside it, and changes to an input.
#pragma once

#include "canary_patterns.hpp"
#include "canary_rounding.hpp"

CUGUARD_DETAIL_BEGIN

enum class wrong_output : unsigned char { right, untouched, zeros, accumulated, nan, mismatch };

inline wrong_output classify(const comparison_facts& facts) {
  if (facts.wrong == 0) return wrong_output::right;
  if (facts.untouched) return wrong_output::untouched;
  if (facts.all_zero) return wrong_output::zeros;
  if (facts.pattern.kind == pattern_kind::accumulated) return wrong_output::accumulated;
  return facts.nans > 0 ? wrong_output::nan : wrong_output::mismatch;
}

inline std::string share_text(std::size_t part, std::size_t whole) {
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  return printed("%zu of %s (%.3g%%)", part, counted(whole, "element").c_str(),
                 part < whole && percent > 99.9 ? 99.9 : percent);
}

inline finding& wrong_output_headline(const check_subject& subject, const comparison_facts& facts,
                                      report& out) {
  const std::string who = subject_text(subject);
  const std::string what = output_text(subject);
  const std::string buffer = buffer_text(subject);
  const char* holds =
      subject.kind == check_kind::canary || subject.kind == check_kind::builtin ? "gave" : "holds";
  switch (classify(facts)) {
    case wrong_output::untouched:
      return out.error(ids::canary_untouched, "%s never %s %s", who.c_str(),
                       facts.poisoned ? "wrote" : "changed", buffer.c_str());
    case wrong_output::zeros:
      return out.error(ids::canary_zeros, "%s %s nothing but zeros", what.c_str(), holds);
    case wrong_output::accumulated:
      return out.error(ids::canary_accumulates, "%s adds to %s instead of overwriting it", who.c_str(),
                       buffer.c_str());
    case wrong_output::nan:
      return out.error(ids::canary_nan, "%s %s NaN in %s", what.c_str(), holds,
                       share_text(facts.nans, facts.count).c_str());
    default:
      if (is_broken_by_factor(facts.tolerance)) {
        return out.error(ids::canary_mismatch,
                         "%s has a systematic error, though each element is within the tolerance",
                         what.c_str());
      }
      return out.error(ids::canary_mismatch, "%s is wrong in %s", what.c_str(),
                       share_text(facts.wrong, facts.count).c_str());
  }
}

inline bool holds_poison(const comparison_facts& facts, const wrong_number& number) {
  return number.unwritten && facts.poisoned && facts.unwritten > 0;
}

inline std::string actual_text(const comparison_facts& facts, const wrong_number& number) {
  return holds_poison(facts, number) ? printed("never written") : value_text(facts.type, number.actual);
}

inline std::string wrong_number_text(const comparison_facts& facts, const wrong_number& number) {
  return printed("%s expected %s, %s%s", place_text(facts.shape, number).c_str(),
                 value_text(facts.type, number.expected).c_str(), holds_poison(facts, number) ? "" : "got ",
                 actual_text(facts, number).c_str());
}

/// `index`, `expected` and `actual` are of the element that the headline is about.
inline void add_wrong_numbers(const comparison_facts& facts, finding& item) {
  const wrong_number& shown = facts.nans > 0 ? facts.first_nan : facts.first;
  item.fact("index", "%zu", shown.element)
      .fact("expected", "%s", value_text(facts.type, shown.expected).c_str())
      .fact("actual", "%s", actual_text(facts, shown).c_str());
  const bool index_says_all = facts.shape.rank < 2 && !*shown.field;
  if (facts.nans > 0 && !index_says_all)
    item.fact("first_nan", "%s", wrong_number_text(facts, shown).c_str());
  if (shown.element != facts.first.element || !index_says_all) {
    item.fact("first", "%s", wrong_number_text(facts, facts.first).c_str());
  }
  if (facts.wrong > 1) item.fact("last", "%s", wrong_number_text(facts, facts.last).c_str());
  if (facts.unwritten == facts.wrong && facts.poisoned) return;
  if (facts.wrong > 1) item.fact("worst", "%s", wrong_number_text(facts, facts.worst).c_str());
  int rank = 0;
  for (std::size_t i = 0; i < facts.sample_count && rank < 3; ++i) {
    const std::size_t element = facts.samples[i].element;
    if (element == facts.first.element || element == facts.last.element || element == facts.worst.element)
      continue;
    item.fact(printed("sample_%d", ++rank).c_str(), "%s", wrong_number_text(facts, facts.samples[i]).c_str());
  }
}

inline void add_greatest_errors(const comparison_facts& facts, finding& item) {
  if (const wrong_number& number = facts.greatest_absolute; number.error > 0) {
    item.fact("max_absolute", "%.3g at %s, where %.3g is allowed", number.error,
              place_text(facts.shape, number).c_str(), number.allowed);
  }
  if (const wrong_number& number = facts.greatest_relative; number.error > 0) {
    const double size = std::fabs(value_of(facts.type, number.expected));
    item.fact("max_relative", "%.3g at %s, where %.3g is allowed", number.error / size,
              place_text(facts.shape, number).c_str(), number.allowed / size);
  }
  item.fact("tolerance", "%s", tolerance_text(facts.tolerance).c_str());
}

inline void add_map(const error_map& map, finding& item) {
  if (map.rows == 0) return;
  item.fact("map", "a mark for each %zu x %zu: . right, x partly wrong, X wrong, _ not written",
            map.tile_rows, map.tile_columns);
  for (std::size_t row = 0; row < map.rows; ++row) {
    item.fact(printed("row_%zu", row * map.tile_rows).c_str(), "%s", map.cells[row]);
  }
}

/// The finding on a wrong output, with its evidence and the hints of its pattern.
inline finding& wrong_values(const check_subject& subject, const comparison_facts& facts,
                             const device_facts& device, report& out) {
  finding& item = add_subject(wrong_output_headline(subject, facts, out), subject);
  explain_pattern(facts, item);
  explain_rival(facts.pattern, item);
  if (!facts.untouched && facts.pattern.kind != pattern_kind::accumulated) {
    if (subject.kind != check_kind::builtin) explain_rounding(facts, device, item);
    item.fact("wrong", "%zu of %zu", facts.wrong, facts.count);
    if (facts.unwritten > 0 && facts.knows_old_contents) {
      item.fact("unwritten", "%s", counted(facts.unwritten, "element").c_str());
    }
    add_wrong_numbers(facts, item);
    add_greatest_errors(facts, item);
    add_map(facts.map, item);
  }
  return add_device(item, device);
}

/// What to try where neither a pattern nor a failed call says more.
inline void add_general_hints(const check_subject& subject, const comparison_facts& facts, finding& item) {
  const wrong_output kind = classify(facts);
  const bool is_canary = subject.kind == check_kind::canary;
  if (kind == wrong_output::untouched || kind == wrong_output::zeros) {
    item.hint("check that the operation runs, and writes its result to the pointer that it is given");
    if (facts.untouched && facts.poisoned && facts.count == 1)
      item.hint("a maximum or a minimum that starts from the output's old contents looks the same");
  } else if (kind == wrong_output::accumulated) {
    item.hint("clear the output first (cudaMemsetAsync): memory from cudaMalloc is not zeroed");
    item.hint(is_canary ? "or, if the caller is meant to do that, set canary_options::initial"
                        : "or, if it is meant to accumulate, pass the buffer as cuguard::inout");
  } else if (facts.pattern.kind == pattern_kind::unwritten_some && facts.poisoned) {
    item.hint(is_canary
                  ? "if the operation is meant to write only part of its output, set canary_options::initial"
                  : "if it is meant to write only part of the buffer, pass that as cuguard::inout");
  } else if (facts.pattern.kind == pattern_kind::none && facts.rounding.kind < likeness::rounding) {
    if (facts.started_as_nan) {
      item.hint(
          "the output started as NaN, so the operation either reads it (0 * NaN is NaN) or does not write "
          "it");
    } else if (kind == wrong_output::nan) {
      item.hint("look for 0 / 0, inf - inf, an overflow in exp, or a read past the end of an input");
    }
    item.hint("run the operation under compute-sanitizer (memcheck, racecheck), and check the CPU reference");
  }
}

/// `cause_is_known` says that a failed call or launch is reported beside this.
inline void judge_output(const check_subject& subject, const comparison_facts& facts,
                         const device_facts& device, bool cause_is_known, report& out) {
  if (facts.wrong == 0) return;
  finding& item = wrong_values(subject, facts, device, out);
  if (!cause_is_known) add_general_hints(subject, facts, item);
}

inline finding& overrun(const check_subject& subject, std::size_t bytes, const stray_writes& writes,
                        const device_facts& device, report& out) {
  finding& item = out.error(ids::canary_overrun, "%s wrote outside %s, which has %zu bytes",
                            subject_text(subject).c_str(), buffer_text(subject).c_str(), bytes);
  add_subject(item, subject).fact("offset", "%lld", writes.first);
  return add_device(item.fact("changed", "%zu bytes of the guard bands", writes.bytes), device);
}

inline void judge_guard_bands(const check_subject& subject, std::size_t bytes, const stray_writes& writes,
                              const device_facts& device, report& out) {
  if (writes.bytes == 0) return;
  const bool in_padding = writes.first >= 0 && static_cast<std::size_t>(writes.first) < bytes;
  overrun(subject, bytes, writes, device, out)
      .hint(writes.first < 0 ? "the write is before the buffer's start: look for an index that goes below 0"
            : in_padding
                ? "the write is in the padding after a row: step from row to row by the pitch, and stop at "
                  "the row's end"
                : "check the kernel's bounds test (i < n), and that the buffer has the size it expects");
}

inline void judge_input(const check_subject& subject, std::size_t element_size, const dimensions& shape,
                        const byte_buffer& before, const byte_buffer& after, const device_facts& device,
                        report& out) {
  if (before == after) return;
  std::size_t changed = 0;
  wrong_number first;
  for (std::size_t at = 0; at < before.size(); ++at) {
    if (*before.at(at) != *after.at(at) && changed++ == 0) first.element = at / element_size;
  }
  finding& item = out.error(ids::canary_input_changed, "%s changed its input \"%s\"",
                            subject_text(subject).c_str(), subject.buffer);
  add_subject(item, subject)
      .fact("index", "%zu", first.element)
      .fact("changed", "%s, from element %s on", counted(changed, "byte").c_str(),
            place_text(shape, first).c_str());
  add_device(item, device)
      .hint("look for swapped pointers, or an input that is used as scratch space")
      .hint("if the kernel is meant to work in place, pass the buffer as cuguard::inout");
}

CUGUARD_DETAIL_END
