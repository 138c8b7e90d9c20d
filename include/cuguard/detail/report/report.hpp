// The one result type, and the exception that carries it.
#pragma once

#include <exception>
#include <iosfwd>
#include <string>

#include "finding.hpp"
#include "ids.hpp"
#include "policy.hpp"

CUGUARD_DETAIL_BEGIN_PUBLIC
CUGUARD_DETAIL_BEGIN_COLD

/// What a check found. An empty report holds no memory.
#if defined(__NVCC__)
class report {  // nvcc would call each assignment a discarded result
#else
class [[nodiscard]] report {
#endif
 public:
  CUGUARD_DETAIL_COLD_RECORD(report);

  /// True when no finding is an error. Warnings and notes leave a report ok.
  CUGUARD_DETAIL_HIDDEN bool ok() const noexcept {
    for (const finding& item : findings_) {
      if (item.severity() == severity::error) return false;
    }
    return true;
  }
  bool empty() const noexcept { return findings_.empty(); }
  bool has(const char* id) const noexcept { return find(id) != nullptr; }
  bool has(const std::string& id) const noexcept { return has(id.c_str()); }
  /// The first finding with this id, or null.
  CUGUARD_DETAIL_HIDDEN const finding* find(const char* id) const noexcept {
    for (const finding& item : findings_) {
      if (id && item.id() == id) return &item;
    }
    return nullptr;
  }
  /// The status of the first error, or 0.
  CUGUARD_DETAIL_HIDDEN int code() const noexcept {
    for (const finding& item : findings_) {
      if (item.severity() == severity::error) return item.code();
    }
    return 0;
  }
  const value_list<finding>& findings() const& noexcept { return findings_; }
  value_list<finding>& findings() & noexcept { return findings_; }
  /// By value, so that a loop over the findings of a returned report does not outlive them.
  value_list<finding> findings() && noexcept { return static_cast<value_list<finding>&&>(findings_); }

  /// For people. Never holds a terminal escape.
  CUGUARD_DETAIL_API std::string text() const;
  /// For programs: one line of valid UTF-8 JSON, schema 1.
  CUGUARD_DETAIL_API std::string json() const;

  /// Logs the warnings, then sends the report to the handler unless it is ok. The template arguments keep
  /// files with different flags apart; leave them out.
  template <bool Throws = CUGUARD_DETAIL_EXCEPTIONS != 0, int OnError = CUGUARD_DETAIL_ON_ERROR>
  CUGUARD_DETAIL_HIDDEN void raise() const;

  /// Each adds a finding with a printf-style summary, and returns it for facts and hints.
  CUGUARD_DETAIL_PRINTF(3) CUGUARD_DETAIL_API finding& error(const char* id, const char* format, ...);
  CUGUARD_DETAIL_PRINTF(3) CUGUARD_DETAIL_API finding& warning(const char* id, const char* format, ...);
  CUGUARD_DETAIL_PRINTF(3) CUGUARD_DETAIL_API finding& note(const char* id, const char* format, ...);
  CUGUARD_DETAIL_HIDDEN finding& add(const finding& item) { return findings_.push_back(item); }
  /// Appends the findings of another report.
  CUGUARD_DETAIL_HIDDEN void merge(const report& other) {
    const std::size_t count = other.findings_.size();  // `other` may be this report
    for (std::size_t i = 0; i < count; ++i) add(other.findings_[i]);
  }

 private:
  value_list<finding> findings_;
};

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, const report& result) {
  return stream << result.text().c_str();
}

/// What the default handler throws.
class CUGUARD_DETAIL_SHARED failure : public std::exception {
 public:
  CUGUARD_DETAIL_API explicit failure(const cuguard::report& result);
  CUGUARD_DETAIL_COLD_MEMBERS(failure);
  const char* what() const noexcept override { return text_.c_str(); }
  const cuguard::report& report() const noexcept { return report_; }

 private:
  cuguard::report report_;
  std::string text_;
};

CUGUARD_DETAIL_END_COLD
CUGUARD_DETAIL_END_PUBLIC
