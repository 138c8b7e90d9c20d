// The host's side of a canary or a kernel test: what its buffers start with, and what they must end with.
#pragma once

#include "output_verdicts.hpp"
#include "request_checks.hpp"

CUGUARD_DETAIL_BEGIN

/// All the buffers lie in one image, each between its guard bands.
class test_data {
 public:
  explicit test_data(const test_request& request) : request_(request), image_(place_buffers(request)) {}

  /// Fills the buffers and works out the expectation. False, with a finding, if the test makes no sense.
  bool prepare(report& out) {
    for (std::size_t i = 0; i < request_.buffer_count; ++i)
      contents_.push_back(contents_of(request_.buffers[i]));
    reference_run reference(request_, contents_);
    if (request_.on_cpu) reference.run();
    for (std::size_t i = 0; i < request_.buffer_count; ++i) {
      const buffer_request& buffer = request_.buffers[i];
      const bool by_reference = buffer.options && request_.on_cpu;
      expected_.push_back(by_reference ? reference.result(i) : narrowed_expectation(buffer));
      const std::string what = refused_text(subject_of(request_, buffer));
      out = by_reference && reference.wrote_outside(i)
                ? refusal(printed("the CPU reference wrote outside %s", what.c_str()),
                          "check the buffer's size, and the order of the arguments")
                : prepare_output(i, what);
      if (!out.empty()) return false;
      place(i);
    }
    return true;
  }

  const test_request& request() const { return request_; }
  const byte_buffer& image() const { return image_; }

  /// `before` is the image as it was uploaded, and `after` as the GPU left it.
  output_verdicts compare_outputs(const byte_buffer& before, const byte_buffer& after) {
    output_verdicts verdicts(request_);
    for (std::size_t i = 0; i < request_.buffer_count; ++i) {
      const buffer_request& buffer = request_.buffers[i];
      if (!buffer.options) continue;
      const bool held_own_contents = &before == &image_ || packed(buffer, before) == contents_[i];
      verdicts.add(
          buffer,
          {held_own_contents ? contents_[i].at(0) : nullptr, expected(i), packed(buffer, after).at(0)},
          request_.on_cpu ? &probe_ : nullptr);
    }
    return verdicts;
  }

  /// Adds a finding for each buffer that was written outside of, and for each input that was changed.
  void judge_stray_writes(const byte_buffer& before, const byte_buffer& after, const device_facts& device,
                          report& out) const {
    for (std::size_t i = 0; i < request_.buffer_count; ++i) {
      const buffer_request& buffer = request_.buffers[i];
      const check_subject subject = subject_of(request_, buffer);
      const placement place(buffer);
      judge_guard_bands(subject, place.extent(),
                        place.changes_in_gaps(before.at(buffer.offset), after.at(buffer.offset)), device,
                        out);
      // A canary's input is its to use as it likes.
      if (buffer.options || is_scratch(buffer) || subject.kind == check_kind::canary) continue;
      judge_input(subject, buffer.layout.size, buffer.shape, contents_[i], packed(buffer, after), device,
                  out);
    }
  }

  static byte_buffer packed(const buffer_request& buffer, const byte_buffer& image) {
    byte_buffer values(packed_size(buffer));
    placement(buffer).pack(image.at(buffer.offset), values.at(0));
    return values;
  }

 private:
  static std::size_t place_buffers(const test_request& request) {
    constexpr std::size_t alignment = byte_buffer::alignment;
    std::size_t size = 0;
    for (std::size_t i = 0; i < request.buffer_count; ++i) {
      buffer_request& buffer = request.buffers[i];
      buffer.offset = size + guard_band;
      size += (placement(buffer).extent() + alignment - 1) / alignment * alignment + 2 * guard_band;
    }
    return size;
  }

  static byte_buffer contents_of(const buffer_request& buffer) {
    byte_buffer contents(packed_size(buffer));
    if (buffer.contents) {
      placement given(buffer);
      given.pitch = buffer.contents_pitch * buffer.layout.size;
      given.pack(static_cast<const char*>(buffer.contents), contents.at(0));
    } else if (is_scratch(buffer)) {
      fill_bytes(contents.at(0), contents.size(), filling::moderate);
    } else if (!is_poisoned(buffer)) {
      const initial_numbers& initial = carried::by(buffer.options->initial);
      for (std::size_t at = 0, next = 0; at < contents.size(); at += buffer.layout.size) {
        for (const element_field& field : buffer.layout.fields) {
          const number_bits bits = initial.bits[initial.repeats ? 0 : next++];
          store_bits(field.type, contents.at(at + field.offset),
                     converted_bits(initial.type, bits, field.type));
        }
      }
    }
    return contents;
  }

  const char* expected(std::size_t index) const {
    const buffer_request& buffer = request_.buffers[index];
    const bool as_given = buffer.expected && buffer.wider_type.size == 0;
    return as_given ? static_cast<const char*>(buffer.expected) : expected_[index].at(0);
  }

  /// Poisons it, once its expectation is known. Returns a refusal, or an empty report.
  report prepare_output(std::size_t index, const std::string& what) {
    const buffer_request& buffer = request_.buffers[index];
    if (!buffer.options) return {};
    std::size_t nan_at = buffer.count;
    bool passes_idle = request_.subject.kind == check_kind::canary;
    for_each_array(buffer, [&](number_array numbers, std::size_t) {
      numbers.expected = expected(index);
      numbers.before = contents_[index].at(0);
      numbers.poisoned = is_poisoned(buffer);
      const applied_tolerance limits = tolerance_for(numbers.type, *buffer.options);
      if (!limits.equal_nan && nan_at == buffer.count) nan_at = first_expected_nan(numbers);
      if (numbers.poisoned) fill_with_poison(numbers, limits, true, contents_[index].at(0));
      passes_idle = passes_idle && expects_no_change(numbers);
    });
    if (nan_at < buffer.count) return refusal_of_nan(what, nan_at);
    if (!passes_idle) return {};
    return refusal(
        printed("%s would pass if nothing ran: its initial contents match the expectation", what.c_str()),
        "choose inputs that change the output");
  }

  /// NaN lies around an input, so that a read past its end shows.
  void place(std::size_t index) {
    const buffer_request& buffer = request_.buffers[index];
    const placement place(buffer);
    place.spread(contents_[index].at(0), image_.at(buffer.offset));
    place.for_each_gap(image_.at(buffer.offset), [&](char* gap, std::size_t size) {
      if (buffer.options || is_scratch(buffer)) {
        fill_seeded(gap, size, static_cast<std::uint64_t>(gap - image_.at(0)));
      } else {
        fill_bytes(gap, size, filling::nan);
      }
    });
  }

  const test_request& request_;
  byte_buffer image_;
  list<byte_buffer> contents_;  ///< of each buffer, packed
  list<byte_buffer> expected_;
  reference_probe probe_{request_, contents_};
};

CUGUARD_DETAIL_END
