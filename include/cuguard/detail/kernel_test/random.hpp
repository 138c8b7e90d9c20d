// Seeded test data. The standard's distributions differ between libraries, so none is used.
#pragma once

#include <cmath>

#include "request.hpp"

CUGUARD_DETAIL_BEGIN_HOT

struct value_range {
  double low = 0;
  double high = 0;
  bool given = false;
};

/// The default integers are small, so that sums and products of them do not overflow.
inline double random_number(number_type type, std::uint64_t bits, value_range range) {
  const bool is_integer = type.kind <= number_kind::unsigned_integer;
  if (!range.given) {
    range.high = is_integer ? 100 : 1;
    range.low = type.kind == number_kind::unsigned_integer ? 0 : -range.high;
  }
  const double fraction = static_cast<double>(bits >> 11) * 0x1p-53;
  // An explicit fma rounds alike whether or not the compiler would have fused the two operations.
  if (!is_integer) return std::fma(fraction, range.high - range.low, range.low);
  const double low = std::ceil(std::fmin(range.low, range.high));
  return low + std::floor(fraction * (std::floor(std::fmax(range.low, range.high)) - low + 1));
}

inline void fill_random(const element_layout& layout, void* elements, std::size_t count, std::uint64_t seed,
                        value_range range) {
  std::uint64_t index = 0;
  for (std::size_t i = 0; i < count; ++i) {
    for (const element_field& field : layout.fields) {
      store_number(field.type, static_cast<char*>(elements) + i * layout.size + field.offset,
                   random_number(field.type, random_bits(seed, index++), range));
    }
  }
}

CUGUARD_DETAIL_END_HOT
