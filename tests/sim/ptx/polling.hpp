// Tells a block that waits for a flag from one that is merely long: it keeps reading memory that others may
// write, and keeps finding what it found before.
#pragma once

#include <algorithm>
#include <unordered_map>

#include "ptx/types.hpp"

namespace sim::ptx {

class polling_record {
 public:
  void note_read(u64 address, u64 value) {
    const auto [at, is_new] = last_reads_.try_emplace(address, last_read{value});
    if (is_new) return;
    last_read& last = at->second;
    const bool is_repeat = last.value == value;
    if (is_repeat && repeats_left_ > 0) --repeats_left_;
    if (!is_repeat && last.was_repeat) repeats_left_ = patience;  // what it waited for has come
    last = {value, is_repeat};
  }

  [[nodiscard]] bool is_waiting() const { return repeats_left_ == 0; }

  /// Lets a block that has paused see whether anything has changed.
  void allow_another_look() { repeats_left_ = std::max(repeats_left_, another_look); }

 private:
  static constexpr u32 patience = 1 << 20;
  static constexpr u32 another_look = 1 << 10;

  struct last_read {
    u64 value = 0;
    bool was_repeat = false;
  };

  std::unordered_map<u64, last_read> last_reads_;  // by address
  u32 repeats_left_ = patience;
};

}  // namespace sim::ptx
