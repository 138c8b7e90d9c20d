// The launches of one thread that may still be running: the suspects of a later fault.
#pragma once

#include "waits.hpp"

CUGUARD_DETAIL_BEGIN_HOT

/// A hash table of sites, so that a loop over one kernel does not push the others out.
class suspect_list {
 public:
  using number = launch_number;

  struct entry {
    launch_record launch;  ///< the latest from its site
    number order;          ///< 0 in a free slot
  };

  /// The site is given apart from the rest, so that a guard can pass it in registers. It is known by its text
  /// if `ByText`, and otherwise by its kernel.
  template <bool ByText>
  void add(const launch_record& launch, const char* file, int line, const char* text, const void* kernel) {
    entry* home = &entries_[home_slot(line, kernel)];
#if defined(__GNUC__)
    __asm__("" : "+r"(home));  // or g++ works the address out again for each member
#endif
    const launch_record& known = home->launch;
    if (known.line != line || known.file != file || known.stream != launch.stream ||
        (ByText ? known.text != text : known.kernel != kernel))
      return add_anywhere(launch, file, line, text, kernel);
    home->order = ++launches_;
    std::memcpy(&home->launch.size, &launch.size, sizeof launch.size);
  }

  /// Gives the newest launch the place of the guard around it.
  CUGUARD_DETAIL_OUT_OF_LINE void place_newest(const char* file, int line, const char* text) {
    for (entry& each : entries_) {
      if (each.order != launches_) continue;
      const launch_record launch = each.launch;
      each = {};
      return add_anywhere(launch, file, line, text, launch.kernel);
    }
  }

  void note_capture_start() {
#if defined(__GNUC__)
    if (__builtin_expect(captured_to_ != 0, 0)) return;  // or g++ jumps to the store and back
#endif
    if (captured_to_ == 0) captured_after_ = launches_;
  }
  void note_capture_end() { captured_to_ = launches_; }
  void note_graph_launch(cudaStream_t stream) {
    ++launches_;
#if defined(__GNUC__)
    __asm__("" : "+m"(launches_));  // or g++ takes three instructions to count
#endif
    graph_ = launches_;
    graph_stream_ = stream;
  }

  wait_list& waits() { return waits_; }
  const wait_list& waits() const { return waits_; }
  number launches() const { return launches_; }

  CUGUARD_DETAIL_BEGIN_COLD
  bool has_ended(const entry& suspect) const {
    return waits_.has_ended(suspect.order, suspect.launch.stream);
  }
  bool has_running_graph() const { return !waits_.has_ended(graph_, graph_stream_); }
  bool may_be_in_running_graph(const entry& suspect) const {
    return suspect.order > captured_after_ && suspect.order <= captured_to_ && has_running_graph();
  }
  bool may_be_running(const void* kernel) const {
    bool may = false;
    for (const entry& each : entries_)
      may = may || (each.launch.kernel == kernel && (!has_ended(each) || may_be_in_running_graph(each)));
    return may;
  }
  /// Whether a launch that may be running had to make room.
  bool is_cut() const { return !waits_.covers(forgotten_); }

  /// Null if there is none.
  const entry* newest_before(number order) const {
    const entry* newest = nullptr;
    for (const entry& each : entries_) {
      if (each.order < order && each.order > (newest ? newest->order : 0)) newest = &each;
    }
    return newest;
  }
  CUGUARD_DETAIL_END_COLD

 private:
  static constexpr unsigned slots = 32;

  static unsigned home_slot(int line, const void* kernel) {
    return (static_cast<unsigned>(line) + static_cast<unsigned>(reinterpret_cast<std::size_t>(kernel)) / 16) %
           slots;
  }

  CUGUARD_DETAIL_BEGIN_COLD
  /// Takes the site's own slot among the next few, or else the one of them that was used longest ago.
  CUGUARD_DETAIL_OUT_OF_LINE void add_anywhere(const launch_record& launch, const char* file, int line,
                                               const char* text, const void* kernel) {
    const unsigned home = home_slot(line, kernel);
    entry* chosen = &entries_[home];
    bool is_own = false;
    for (unsigned slot = home; slot < home + 8 && !is_own; ++slot) {
      entry& each = entries_[slot % slots];
      is_own = each.launch.line == line && each.launch.file == file && each.launch.text == text &&
               each.launch.kernel == kernel && each.launch.stream == launch.stream;
      if (is_own || each.order < chosen->order) chosen = &each;
    }
    if (!is_own && chosen->order > forgotten_) forgotten_ = chosen->order;
    *chosen = {{file, text, launch.stub, kernel, line, launch.has_shape, launch.size, launch.shared_bytes,
                launch.stream},
               ++launches_};
  }
  CUGUARD_DETAIL_END_COLD

  entry entries_[slots];
  number launches_;
  number forgotten_;  ///< the newest launch that had to make room
  wait_list waits_;
  number captured_after_;  ///< from the start of the first capture
  number captured_to_;     ///< to the end of the latest
  number graph_;           ///< the latest launch of a graph
  cudaStream_t graph_stream_;
};

CUGUARD_DETAIL_END_HOT
