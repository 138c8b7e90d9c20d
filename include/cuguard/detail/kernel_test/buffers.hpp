// The buffers that test_kernel takes.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "request.hpp"

CUGUARD_DETAIL_BEGIN_PUBLIC

namespace detail_types {

struct buffer_description {
  std::vector<char> contents;
  std::size_t count = 0;
  buffer_shape shape;
  std::optional<long long> pitch;
  std::string name;
  std::optional<canary_options> options;
};

}  // namespace detail_types

enum class buffer_role : unsigned char { input, output, inout, scratch };

/// What `input`, `output`, `inout` and `scratch` return. It keeps a copy of its contents.
template <class Element, buffer_role Role>
class test_buffer {
 public:
  /// What reports call it. The default is its place among the arguments.
  test_buffer name(std::string text) && {
    carried_.name = std::move(text);
    return std::move(*this);
  }
  /// For coordinates and a map in reports. It also sets an output's size.
  test_buffer shape(const buffer_shape& sizes) && {
    carried_.shape = sizes;
    return std::move(*this);
  }
  /// The elements from one row of its shape to the next. The padding between the rows is guarded. Contents
  /// may come with that padding or without it.
  template <class Size, class = std::enable_if_t<std::is_integral<Size>::value>>
  test_buffer pitch(Size elements) && {
    carried_.pitch = static_cast<long long>(elements);
    return std::move(*this);
  }
  /// Replaces the options that test_kernel was given, for this buffer.
  test_buffer tolerance(const canary_options& options) && {
    static_assert(Role != buffer_role::input, "an input must not change at all, so it has no tolerance");
    static_assert(Role != buffer_role::scratch, "scratch is not compared, so it has no tolerance");
    carried_.options = options;
    return std::move(*this);
  }

  // On a named buffer these return a changed copy.
  [[nodiscard]] test_buffer name(std::string text) const& { return test_buffer(*this).name(std::move(text)); }
  [[nodiscard]] test_buffer shape(const buffer_shape& sizes) const& {
    return test_buffer(*this).shape(sizes);
  }
  template <class Size, class = std::enable_if_t<std::is_integral<Size>::value>>
  [[nodiscard]] test_buffer pitch(Size elements) const& {
    return test_buffer(*this).pitch(elements);
  }
  [[nodiscard]] test_buffer tolerance(const canary_options& options) const& {
    return test_buffer(*this).tolerance(options);
  }

 private:
  friend detail_types::carried;
  detail_types::buffer_description carried_;
};

CUGUARD_DETAIL_END_PUBLIC

CUGUARD_DETAIL_BEGIN_HOT

template <buffer_role Role, class Element>
test_buffer<Element, Role> buffer_holding(const Element* values, std::size_t count) {
  test_buffer<Element, Role> buffer;
  const auto* bytes = reinterpret_cast<const char*>(values);
  carried::by(buffer).contents.assign(bytes, bytes + count * sizeof(Element));
  carried::by(buffer).count = count;
  return buffer;
}

CUGUARD_DETAIL_END_HOT
