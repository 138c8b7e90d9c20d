// What a buffer holds: the formats of its numbers, their places within an element, and its shape.
#pragma once

#include <cstdint>

#include "../report/list.hpp"

CUGUARD_DETAIL_BEGIN_PUBLIC

/// The narrowest format that a kernel rounds to on the way to its result. `automatic` is f64 for an output of
/// doubles, and f32 for any other.
enum class precision : unsigned char { automatic, f64, f32, tf32, f16, bf16 };

namespace detail_types {

enum class number_kind : unsigned char { signed_integer, unsigned_integer, binary_float, bfloat, e4m3, e5m2 };

struct number_type {
  number_kind kind = number_kind::unsigned_integer;
  std::size_t size = 0;
};

struct dimensions {
  static constexpr std::size_t max_rank = 8;
  std::size_t rank = 0;  ///< 0 when none were given
  long long sizes[max_rank] = {};
};

}  // namespace detail_types
CUGUARD_DETAIL_END_PUBLIC

CUGUARD_DETAIL_BEGIN

/// A number of any type, in the low bytes.
using number_bits = std::uint64_t;

/// One number within an element.
struct element_field {
  number_type type;
  std::size_t offset = 0;
  char name[48] = {};  ///< such as ".position.x"; empty where the element is a plain number
};

struct element_layout {
  std::size_t size = 0;
  list<element_field> fields;
};

CUGUARD_DETAIL_END
