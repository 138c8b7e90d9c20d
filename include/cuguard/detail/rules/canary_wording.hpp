// How the findings of canaries and kernel tests write their subject, numbers and places.
#pragma once

#include "../compare/tolerance.hpp"
#include "../strings.hpp"
#include "evidence.hpp"

CUGUARD_DETAIL_BEGIN

inline std::string subject_text(const check_subject& subject) {
  if (subject.kind == check_kind::comparison) return printed("the comparison");
  return printed("%s \"%s\"", subject.kind == check_kind::kernel_test ? "kernel" : "canary", subject.name);
}

inline std::string buffer_text(const check_subject& subject) {
  return *subject.buffer ? printed("\"%s\"", subject.buffer) : printed("its output");
}

/// What holds the values: a buffer of a kernel test, a canary's only one, or a comparison's result.
inline std::string output_text(const check_subject& subject) {
  if (subject.kind == check_kind::comparison) return printed("the result");
  if (!*subject.buffer) return subject_text(subject);
  return printed("%s of %s", buffer_text(subject).c_str(), subject_text(subject).c_str());
}

inline finding& add_subject(finding& item, const check_subject& subject) {
  if (subject.kind != check_kind::comparison) item.fact("canary", "%s", subject.name);
  if (*subject.buffer) item.fact("buffer", "%s", subject.buffer);
  return *subject.arguments ? item.fact("arguments", "%s", subject.arguments) : item;
}

/// With enough digits to tell a value from its neighbours.
inline std::string value_text(number_type type, number_bits bits) {
  if (type.kind == number_kind::unsigned_integer)
    return printed("%llu", static_cast<unsigned long long>(bits));
  if (type.kind == number_kind::signed_integer) return printed("%lld", signed_value(type, bits));
  if (is_nan(type, bits)) return printed("nan");
  return printed("%.*g", type.size == 8 ? 17 : type.size == 4 ? 9 : 5, value_of(type, bits));
}

/// With enough digits to tell it from 1.
inline std::string factor_text(double factor) {
  const double distance = std::fabs(factor - 1);
  return printed("%.*g", distance > 1e-2 ? 4 : 4 - static_cast<int>(std::log10(distance)), factor);
}

inline std::string place_text(const dimensions& shape, const wrong_number& number) {
  std::string inner;
  auto rest = static_cast<long long>(number.element);
  for (std::size_t axis = shape.rank; axis-- > 1; rest /= shape.sizes[axis])
    inner = printed(", %lld%s", rest % shape.sizes[axis], inner.c_str());
  return printed("[%lld%s]%s", rest, inner.c_str(), number.field);
}

inline std::string counted(std::size_t count, const char* noun) {
  return printed("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

inline std::string default_tolerance_text(const applied_tolerance& limits) {
  std::string scales = printed("|expected|");
  if (limits.least_scale > 0) append_item(scales, ", ", "%.2g", limits.least_scale);
  if (limits.sum_scale > limits.least_scale && limits.relative < greatest_share_of_sum)
    append_item(scales, ", ", "min(%.2g, %g * |expected|)", limits.sum_scale,
                greatest_share_of_sum / limits.relative);
  if (limits.follows_inputs) append_item(scales, ", ", "its sensitivity");
  std::string text = printed("1 ULP + %g * max(%s)", limits.relative, scales.c_str());
  if (limits.typical_change > 0) text.append(", at most 4 ULPs + a tenth of the change");
  return text.append(printed(" (the default for %s arithmetic)", limits_of(limits.arithmetic).name));
}

inline std::string tolerance_text(const applied_tolerance& limits) {
  std::string text;
  if (allows_rounding(limits)) {
    text = default_tolerance_text(limits);
  } else {
    if (limits.absolute > 0) append_item(text, "", "%.3g", limits.absolute);
    if (limits.relative > 0) append_item(text, " + ", "%.3g * |expected|", limits.relative);
    if (limits.ulps > 0) append_item(text, ", or ", "%.0f ULP%s", limits.ulps, limits.ulps == 1 ? "" : "s");
    if (text.empty()) text.append(limits.is_default ? "exact (the default)" : "exact");
  }
  if (limits.equal_nan) text.append("; NaN equals NaN");
  return text;
}

CUGUARD_DETAIL_END
