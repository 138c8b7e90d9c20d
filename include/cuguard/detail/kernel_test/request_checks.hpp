// Finds what is wrong with a request before anything runs. Each check returns a refusal, or an empty report.
#pragma once

#include "../compare/comparison.hpp"
#include "../rules/canary_verdicts.hpp"
#include "request.hpp"

CUGUARD_DETAIL_BEGIN

inline bool is_sound(const tolerance& limit) {
  return is_finite(double_type(), bits_of(limit.value)) && limit.value >= 0;
}

/// False for a negative size, or for more bytes than an address space has.
inline bool count_elements(const dimensions& shape, std::size_t element_size, std::size_t& count) {
  constexpr double most_bytes = 0x1p47;
  auto bytes = static_cast<double>(element_size);
  count = 1;
  for (std::size_t axis = 0; axis < shape.rank; ++axis) {
    if (shape.sizes[axis] < 0) return false;
    bytes *= static_cast<double>(shape.sizes[axis]);
    count *= static_cast<std::size_t>(shape.sizes[axis]);
  }
  return bytes <= most_bytes;
}

inline report check_initial(const buffer_request& buffer, const char* what) {
  const initial_numbers& initial = carried::by(buffer.options->initial);
  const std::size_t numbers = buffer.count * buffer.layout.fields.size();
  if (initial.type.size == 0) return {};
  if (!initial.repeats && initial.bits.size() != numbers) {
    return refusal(
        printed("%s has %zu elements, but %zu initial values", what, buffer.count, initial.bits.size()),
        "give one initial value for each number in the output, or a single one for all");
  }
  for (std::size_t i = 0; i < initial.bits.size(); ++i) {
    const number_type target = buffer.layout.fields[i % buffer.layout.fields.size()].type;
    if (is_nan(initial.type, initial.bits[i]) && !is_float(target))
      return refusal(printed("%s holds integers, so it cannot start as NaN", what),
                     "give an integer as its initial value");
  }
  return {};
}

/// An input may come packed, or with its padding.
inline report check_pitch(buffer_request& buffer, std::size_t shaped, const char* what) {
  const dimensions& shape = buffer.shape;
  if (shape.rank < 2)
    return refusal(printed("%s has a pitch, but no rows", what), "give it a shape: {rows, columns}");
  dimensions padded = shape;
  padded.sizes[shape.rank - 1] = buffer.pitch;
  std::size_t with_padding = 0;
  buffer.columns = buffer.contents_pitch = static_cast<std::size_t>(shape.sizes[shape.rank - 1]);
  if (buffer.pitch < shape.sizes[shape.rank - 1] || !count_elements(padded, buffer.layout.size, with_padding))
    return refusal(printed("the pitch of %s is less than its %zu columns, or too large for any memory", what,
                           buffer.columns),
                   "give the distance from one row to the next, in elements");
  const auto pitch = static_cast<std::size_t>(buffer.pitch);
  buffer.rows = pitch == 0 ? 0 : with_padding / pitch;
  if (buffer.count != shaped && buffer.count <= with_padding &&
      buffer.count + pitch >= with_padding + buffer.columns) {
    buffer.contents_pitch = pitch;
    buffer.count = shaped;
  }
  return {};
}

/// Also settles the buffer's shape, count and rows.
inline report check_buffer(buffer_request& buffer, const char* what) {
  const canary_options* options = buffer.options;
  if (buffer.shape.rank == 0 && options && !buffer.is_sized_by_shape)
    buffer.shape = carried::by(options->shape);
  std::size_t shaped = 0;
  if (!count_elements(buffer.shape, buffer.layout.size, shaped))
    return refusal(printed("the shape of %s has a size that is negative, or too large for any memory", what),
                   "look for a subtraction that went below zero");
  if (buffer.is_sized_by_shape) buffer.count = shaped;
  buffer.columns = buffer.contents_pitch = buffer.count;
  if (!buffer.has_pitch) {
    buffer.pitch = static_cast<long long>(buffer.count);
  } else if (report refused = check_pitch(buffer, shaped, what); !refused.empty()) {
    return refused;
  }
  if (buffer.shape.rank > 0 && shaped != buffer.count)
    return refusal(printed("%s has %zu elements, but its shape has %zu", what, buffer.count, shaped),
                   "give sizes whose product is the number of elements");
  if (!options) return {};
  if (!is_sound(options->absolute) || !is_sound(options->relative) || !is_sound(options->ulps)) {
    return refusal(printed("a tolerance of %s is negative, infinite or NaN", what),
                   "use 0 for an exact comparison, or leave it out for the default");
  }
  return check_initial(buffer, what);
}

CUGUARD_DETAIL_END
