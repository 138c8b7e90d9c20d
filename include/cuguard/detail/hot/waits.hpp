// What one thread's successful waits show of its launches: which of them have ended.
#pragma once

#include "launch_record.hpp"

CUGUARD_DETAIL_BEGIN_HOT

using launch_number = unsigned long long;  ///< counts the thread's launches, from 1

/// Each note takes the number of the latest launch, and a few stores. What does not fit is forgotten, which
/// only leaves more suspects.
class wait_list {
 public:
  void note_device_wait(launch_number latest) { device_ = latest; }
  void note_stream_wait(cudaStream_t stream, launch_number latest) {
    streams_[reinterpret_cast<std::size_t>(stream) / sizeof(point) % slots] = {stream, latest};
  }
  void note_event(cudaEvent_t event, cudaStream_t stream, launch_number latest) {
    event_ = event;
    recorded_ = {stream, latest};
  }
  void note_event_wait(cudaEvent_t event) {
    if (event == event_) reached_ = recorded_;
  }
  /// From now on a wait for the device or a default stream says nothing of the launches so far.
  void note_device(int ordinal, launch_number latest) {
    if (ordinal == ordinal_) return;
    ordinal_ = ordinal;
    switched_ = latest;
  }

  /// Whether all launches up to this one have ended, whatever their stream.
  bool covers(launch_number order) const { return order == 0 || (switched_ == 0 && order <= device_); }
  bool knows_devices() const { return ordinal_ != 0 || switched_ != 0; }

  CUGUARD_DETAIL_BEGIN_COLD
  bool has_ended(launch_number order, cudaStream_t stream) const {
    const bool is_on_this_device = order > switched_;
    if (order == 0 || (is_on_this_device && order <= device_)) return true;
    const bool is_default = !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
    if (is_default && !is_on_this_device) return false;
    bool has = reached_.follows(order, stream);
    for (const point& each : streams_) has = has || each.follows(order, stream);
    return has;
  }
  CUGUARD_DETAIL_END_COLD

 private:
  static constexpr std::size_t slots = 16;

  struct point {
    cudaStream_t stream;
    launch_number latest;

    bool follows(launch_number order, cudaStream_t in) const { return in == stream && order <= latest; }
  };

  point streams_[slots];
  launch_number device_;
  cudaEvent_t event_;  ///< the latest that was recorded
  point recorded_;
  point reached_;
  int ordinal_;
  launch_number switched_;  ///< the latest launch before the current device was chosen
};

CUGUARD_DETAIL_END_HOT
