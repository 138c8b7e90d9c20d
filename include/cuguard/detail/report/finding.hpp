// One thing that cuguard found: its cause, the facts behind it, and the fix.
#pragma once

#include <string>

#include "../config.hpp"
#include "list.hpp"

CUGUARD_DETAIL_BEGIN_PUBLIC
CUGUARD_DETAIL_BEGIN_COLD

enum class severity : unsigned char { note, warning, error };

/// "note", "warning" or "error".
inline const char* to_string(severity level) noexcept {
  if (level == severity::error) return "error";
  return level == severity::warning ? "warning" : "note";
}

/// Where a guard stands in the source. `file` is empty for a finding that belongs to no line.
struct CUGUARD_DETAIL_SHARED location {
  std::string file;
  int line = 0;
  std::string expression;

  CUGUARD_DETAIL_COLD_RECORD(location);
};

struct CUGUARD_DETAIL_SHARED evidence_item {
  std::string key;
  std::string value;

  CUGUARD_DETAIL_COLD_RECORD(evidence_item);
};

class CUGUARD_DETAIL_SHARED finding {
 public:
  finding(cuguard::severity level, const char* name, const std::string& text)
      : id_(name), summary_(text), severity_(level) {}
  CUGUARD_DETAIL_COLD_MEMBERS(finding);

  /// A stable name such as ids::arch_no_image.
  const std::string& id() const noexcept { return id_; }
  cuguard::severity severity() const noexcept { return severity_; }
  const std::string& summary() const noexcept { return summary_; }
  /// "runtime", "driver", "cublas" and so on; empty when no status is involved.
  const std::string& api() const noexcept { return api_; }
  int code() const noexcept { return code_; }
  const std::string& code_name() const noexcept { return code_name_; }
  /// Whether the process must restart before it can use CUDA again.
  bool sticky() const noexcept { return sticky_; }
  const cuguard::location& location() const noexcept { return location_; }
  const value_list<evidence_item>& evidence() const noexcept { return evidence_; }
  /// One value of the evidence, or an empty string.
  std::string evidence(const std::string& key) const {
    for (const evidence_item& item : evidence_) {
      if (item.key == key) return item.value;
    }
    return {};
  }
  const value_list<std::string>& hints() const noexcept { return hints_; }

  /// Sets one value of the evidence, printf style.
  CUGUARD_DETAIL_PRINTF(3) CUGUARD_DETAIL_API finding& fact(const char* key, const char* format, ...);
  /// Adds a hint, printf style.
  CUGUARD_DETAIL_PRINTF(2) CUGUARD_DETAIL_API finding& hint(const char* format, ...);
  CUGUARD_DETAIL_API finding& at(const char* file, int line, const char* expression);
  CUGUARD_DETAIL_HIDDEN finding& status(const char* source, int number, const char* name,
                                        bool needs_restart) {
    api_.assign(source);
    code_ = number;
    code_name_.assign(name);
    sticky_ = needs_restart;
    return *this;
  }
  /// Lowers the severity to `ceiling`, if it is above that.
  finding& at_most(cuguard::severity ceiling) noexcept {
    if (severity_ > ceiling) severity_ = ceiling;
    return *this;
  }

 private:
  std::string id_;
  std::string summary_;
  std::string api_;
  std::string code_name_;
  cuguard::location location_;
  value_list<evidence_item> evidence_;
  value_list<std::string> hints_;
  int code_ = 0;
  cuguard::severity severity_;
  bool sticky_ = false;
};

CUGUARD_DETAIL_END_COLD
CUGUARD_DETAIL_END_PUBLIC
