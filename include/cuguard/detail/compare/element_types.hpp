// Finds the numbers within an element: a plain number, a CUDA vector, a complex number or a user's struct.
#pragma once

#include <type_traits>

#include "../facts/elements.hpp"
#include "../strings.hpp"

// Declared, not included: each of their headers adds a third to a small file's compile time.
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
struct __nv_fp8x2_e4m3;
struct __nv_fp8x2_e5m2;
struct __nv_fp8x4_e4m3;
struct __nv_fp8x4_e5m2;

CUGUARD_DETAIL_BEGIN_PUBLIC

/// Specialise this to compare a struct of your own. Members that it leaves out, and padding, are ignored.
///
///     template <>
///     struct cuguard::element_traits<particle> {
///       template <class Visitor>
///       static void fields(const particle& p, Visitor& field) { field("mass", p.mass); field("id", p.id); }
///     };
template <class Element>
struct element_traits {
  using unspecialised = void;
};

namespace detail_types {

template <class Type, class... Candidates>
constexpr bool is_one_of() {
  return (std::is_same<Type, Candidates>::value || ...);
}

/// The size is 0 for anything but a number. Packed fp8 types give the type of their parts.
template <class Type>
constexpr number_type number_type_of() {
  if (is_one_of<Type, ::__nv_fp8_e4m3, ::__nv_fp8x2_e4m3, ::__nv_fp8x4_e4m3>()) return {number_kind::e4m3, 1};
  if (is_one_of<Type, ::__nv_fp8_e5m2, ::__nv_fp8x2_e5m2, ::__nv_fp8x4_e5m2>()) return {number_kind::e5m2, 1};
  if (is_one_of<Type, ::__nv_bfloat16>()) return {number_kind::bfloat, 2};
  if (is_one_of<Type, ::__half, float, double>()) return {number_kind::binary_float, sizeof(Type)};
  if constexpr (std::is_enum<Type>::value) return number_type_of<std::underlying_type_t<Type>>();
  if (!std::is_integral<Type>::value || sizeof(Type) > 8) return {};
  return {std::is_signed<Type>::value ? number_kind::signed_integer : number_kind::unsigned_integer,
          sizeof(Type)};
}

}  // namespace detail_types

CUGUARD_DETAIL_END_PUBLIC

CUGUARD_DETAIL_BEGIN

template <class Range>
using element_of = std::remove_cv_t<std::remove_pointer_t<decltype(std::data(std::declval<const Range&>()))>>;

/// Whether `Expression<Type>` is well formed.
template <template <class> class Expression, class Type, class = void>
struct supports : std::false_type {};
template <template <class> class Expression, class Type>
struct supports<Expression, Type, std::void_t<Expression<Type>>> : std::true_type {};

template <class Type>
using without_traits = typename element_traits<Type>::unspecialised;

// These are known by their members, so that thrust::complex, __half2 and CUDA 13's aligned vectors need no
// list. The size shows that there are no further members, which would go uncompared.
template <class Type>
using complex_part = std::enable_if_t<sizeof(Type) == 2 * sizeof(std::declval<const Type&>().imag()),
                                      typename Type::value_type>;
template <class Type>
using vector_of_1 = std::enable_if_t<sizeof(Type) == sizeof(Type::x)>;
template <class Type>
using vector_of_2 = std::enable_if_t<sizeof(Type) == sizeof(Type::x) + sizeof(Type::y)>;
template <class Type>
using vector_of_3 = std::enable_if_t<sizeof(Type) == sizeof(Type::x) + sizeof(Type::y) + sizeof(Type::z)>;
template <class Type>
using vector_of_4 =
    std::enable_if_t<sizeof(Type) == sizeof(Type::x) + sizeof(Type::y) + sizeof(Type::z) + sizeof(Type::w)>;

template <class Type>
constexpr int vector_length() {
  if (supports<vector_of_4, Type>::value) return 4;
  if (supports<vector_of_3, Type>::value) return 3;
  if (supports<vector_of_2, Type>::value) return 2;
  return supports<vector_of_1, Type>::value ? 1 : 0;
}

/// The visitor of element_traits: it walks a sample element, and notes where each number lies.
class field_finder {
 public:
  field_finder(const void* sample, element_layout& layout) : sample_(sample), layout_(layout) {}

  template <class Member>
  void operator()(const char* name, const Member& member) {
    walk_part(printed(".%s", name), member);
  }
  /// A field must be a member, not a computed value.
  template <class Member>
  void operator()(const char* name, const Member&& member) = delete;

  template <class Value>
  void walk(const Value& value) {
    constexpr number_type number = number_type_of<Value>();
    if constexpr (!supports<without_traits, Value>::value) {
      element_traits<Value>::fields(value, *this);
    } else if constexpr (number.size != 0) {
      for (std::size_t part = 0; part < sizeof value / number.size; ++part) {
        add(number, &value, part, sizeof value == number.size ? "" : printed("[%zu]", part).c_str());
      }
    } else if constexpr (std::is_array<Value>::value) {
      for (std::size_t i = 0; i < std::extent<Value>::value; ++i) walk_part(printed("[%zu]", i), value[i]);
    } else if constexpr (supports<complex_part, Value>::value) {
      static_assert(number_type_of<complex_part<Value>>().size != 0,
                    "cuguard cannot compare this complex type");
      add(number_type_of<complex_part<Value>>(), &value, 0, ".real");
      add(number_type_of<complex_part<Value>>(), &value, 1, ".imag");
    } else {
      walk_vector(value);
    }
  }

 private:
  template <class Value>
  void walk_vector(const Value& value) {
    constexpr int length = vector_length<Value>();
    static_assert(
        length > 0,
        "cuguard compares integers, float, double, __half, __nv_bfloat16, fp8, CUDA's vector types and "
        "complex numbers. For a struct of your own, specialise cuguard::element_traits");
    if constexpr (length > 0) (*this)("x", value.x);
    if constexpr (length > 1) (*this)("y", value.y);
    if constexpr (length > 2) (*this)("z", value.z);
    if constexpr (length > 3) (*this)("w", value.w);
  }

  template <class Part>
  void walk_part(const std::string& step, const Part& part) {
    path_.append(step);
    walk(part);
    path_.resize(path_.size() - step.size());
  }

  void add(number_type type, const void* value, std::size_t part, const char* suffix) {
    element_field& field = layout_.fields.push_back({type});
    const auto start = static_cast<const char*>(value) - static_cast<const char*>(sample_);
    field.offset = static_cast<std::size_t>(start) + part * type.size;
    (path_ + suffix).copy(field.name, sizeof field.name - 1);
  }

  const void* sample_;
  element_layout& layout_;
  std::string path_;
};

template <class Element>
element_layout layout_of() {
  const Element sample{};
  element_layout layout;
  layout.size = sizeof(Element);
  field_finder(&sample, layout).walk(sample);
  return layout;
}

template <class Element>
using number_named_x = std::enable_if_t<number_type_of<decltype(Element::x)>().size != 0>;

template <class Element>
constexpr bool is_comparable() {
  return number_type_of<Element>().size != 0 || !supports<without_traits, Element>::value ||
         supports<complex_part, Element>::value ||
         (supports<number_named_x, Element>::value && vector_length<Element>() > 0);
}

/// A struct without element_traits can still be an input, since that is compared byte by byte.
template <class Element>
element_layout input_layout_of() {
  if constexpr (is_comparable<Element>()) {
    return layout_of<Element>();
  } else {
    return {sizeof(Element), {}};
  }
}

CUGUARD_DETAIL_END
