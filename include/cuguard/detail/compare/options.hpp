// What a user can say about a canary, a kernel test or a comparison.
#pragma once

#include <cstring>

#include "element_types.hpp"

CUGUARD_DETAIL_BEGIN_PUBLIC

namespace detail_types {

struct initial_numbers {
  number_type type;  ///< its size is 0 when nothing was given
  value_list<std::uint64_t> bits;
  bool repeats = false;
};

/// The friend of the public classes that only carry a value to the runner.
struct carried {
  template <class Carrier>
  static auto& by(Carrier& carrier) {
    return carrier.carried_;
  }
};

}  // namespace detail_types

/// A number that may be left out.
struct tolerance {
  constexpr tolerance() = default;
  template <class Number, class = std::enable_if_t<std::is_arithmetic<Number>::value>>
  constexpr tolerance(Number amount) : value(static_cast<double>(amount)), given(true) {}

  double value = 0;
  bool given = false;
};

/// The sizes of a row-major buffer, outermost first: `n`, `{rows, columns}`, and so on up to eight.
class buffer_shape {
 public:
  constexpr buffer_shape() = default;
  template <class... Sizes, class = std::enable_if_t<(std::is_integral<Sizes>::value && ...)>>
  constexpr buffer_shape(Sizes... sizes) : carried_{sizeof...(Sizes), {static_cast<long long>(sizes)...}} {}

 private:
  friend detail_types::carried;
  detail_types::dimensions carried_;
};

/// One number for every element, or a contiguous range with a number for each. It keeps a copy.
class initial_contents {
 public:
  initial_contents() = default;
  template <class Number, std::enable_if_t<std::is_constructible<float, Number>::value, int> = 0>
  initial_contents(Number value) {
    keep(&value, 1, true);
  }
  template <class Range, class = decltype(std::data(std::declval<const Range&>()))>
  initial_contents(const Range& values) {
    keep(std::data(values), std::size(values), false);
  }
  template <class Number>
  initial_contents(std::initializer_list<Number> values) {
    keep(values.begin(), values.size(), values.size() == 1);
  }

 private:
  friend detail_types::carried;

  template <class Number>
  void keep(const Number* values, std::size_t count, bool repeats) {
    constexpr detail_types::number_type type = detail_types::number_type_of<Number>();
    static_assert(type.size == sizeof(Number), "canary_options::initial takes plain numbers");
    carried_.type = type;
    carried_.repeats = repeats;
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(&carried_.bits.push_back(0), static_cast<const void*>(values + i), sizeof(Number));
    }
  }

  detail_types::initial_numbers carried_;
};

/// An element passes within `absolute + relative * |expected|`, or within `ulps` representable values.
/// Give none for the type's default; once one is given, the others are 0.
struct canary_options {
  tolerance absolute{};
  tolerance relative{};
  tolerance ulps{};
  initial_contents initial{};  ///< what the output holds at first, for an operation that accumulates
  bool equal_nan = false;      ///< NaN may be expected, and is then the only right result
  buffer_shape shape{};        ///< for coordinates in the report and, outside a canary, a map
  precision arithmetic = precision::automatic;  ///< for the default tolerance

  // For stress_kernel.
  double timeout = 60;  ///< the seconds that one run of the GPU operation may take
  int repeats = 8;      ///< the runs under ordinary conditions
  bool capture = true;  ///< false for an operation that would end the program if it could not be captured
};

CUGUARD_DETAIL_END_PUBLIC
