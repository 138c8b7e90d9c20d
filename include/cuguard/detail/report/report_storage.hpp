// The members of finding and report that format their text.
#pragma once

#include "../strings.hpp"
#include "report.hpp"

CUGUARD_DETAIL_BEGIN_PUBLIC
CUGUARD_DETAIL_BEGIN_COLD

CUGUARD_DETAIL_API finding& finding::fact(const char* key, const char* format, ...) {
  evidence_item* place = nullptr;
  for (evidence_item& item : evidence_) {
    if (item.key == key) place = &item;
  }
  if (!place) place = &evidence_.push_back({});
  std::va_list arguments;
  va_start(arguments, format);
  place->key.assign(key);
  place->value = detail::printed_from(format, arguments);
  va_end(arguments);
  return *this;
}

CUGUARD_DETAIL_API finding& finding::hint(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  hints_.push_back(detail::printed_from(format, arguments));
  va_end(arguments);
  return *this;
}

CUGUARD_DETAIL_API finding& finding::at(const char* file, int line, const char* expression) {
  location_.file = detail::printed("%s", file ? file : "");
  location_.line = line;
  location_.expression = detail::printed("%s", expression ? expression : "");
  return *this;
}

// Only a variadic function itself can start its arguments, so the three differ in nothing but the severity.
#define CUGUARD_DETAIL_ADDER(level)                                                    \
  CUGUARD_DETAIL_API finding& report::level(const char* id, const char* format, ...) { \
    std::va_list arguments;                                                            \
    va_start(arguments, format);                                                       \
    const finding item(severity::level, id, detail::printed_from(format, arguments));  \
    va_end(arguments);                                                                 \
    return add(item);                                                                  \
  }
CUGUARD_DETAIL_ADDER(error)
CUGUARD_DETAIL_ADDER(warning)
CUGUARD_DETAIL_ADDER(note)

CUGUARD_DETAIL_END_COLD
CUGUARD_DETAIL_END_PUBLIC
