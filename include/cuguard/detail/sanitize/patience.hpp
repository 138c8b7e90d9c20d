// How the sanitizer waits for the GPU: by asking, and never for ever, since a kernel may be waiting for what
// the host is about to do.
#pragma once

#include "../facts/scan.hpp"
#include "../probe/memory_identity.hpp"

CUGUARD_DETAIL_BEGIN

/// In nanoseconds.
constexpr long an_instant = 1'000'000, a_moment = 100'000'000, two_seconds = 2'000'000'000,
               half_a_minute = 30'000'000'000;

struct plain_mutex {
  unsigned long words[8] = {};  ///< more than a pthread_mutex_t takes, and zeros initialise one
};

class held_mutex : uncopyable {
 public:
  explicit held_mutex(plain_mutex& mutex) : mutex_(mutex) { libc::lock_mutex(mutex_.words); }
  ~held_mutex() { libc::unlock_mutex(mutex_.words); }

 private:
  plain_mutex& mutex_;
};

inline void pause_for(long nanoseconds) {
  const libc::duration time{0, nanoseconds};
  libc::sleep_for(&time, nullptr);
}

inline long steady_nanoseconds() {
  constexpr int monotonic = 1;
  libc::duration now{};
  libc::read_clock(monotonic, &now);
  return now.seconds * 1'000'000'000 + now.nanoseconds;
}

/// Asks until the answer is other than "not ready", or once more after the time is up. Returns the last
/// answer.
template <class Query>
int ask_for(long patience, const Query& ask) {
  constexpr long eager = 2'000'000, longest_pause = 5'000'000;
  const long start = steady_nanoseconds();
  for (long waited = 0;; waited = steady_nanoseconds() - start) {
    const int status = ask();
    if (status != cudaErrorNotReady || waited > patience) return status;
    if (waited > eager) pause_for(waited / 32 < longest_pause ? waited / 32 : longest_pause);
  }
}

/// For one kind of wait, so that a loop of kernels that wait does not cost the full time in each round. One
/// timeout may be chance; after more the full time is granted ever more rarely.
class patience_record {
 public:
  template <class Query>
  int await(long patience, const Query& ask) {
    if (__atomic_sub_fetch(&hasty_waits_, 1, __ATOMIC_RELAXED) >= 0) return ask_for(an_instant, ask);
    const int status = ask_for(patience, ask);
    if (status != cudaErrorNotReady) return status;
    const unsigned earlier = __atomic_fetch_add(&timeouts_, 1, __ATOMIC_RELAXED);
    __atomic_store_n(&hasty_waits_, 1L << 4 * (earlier < 8 ? earlier : 8), __ATOMIC_RELAXED);
    return status;
  }

 private:
  unsigned timeouts_ = 0;
  long hasty_waits_ = 0;  ///< that are left, if positive
};

/// Held while a guarded call may put a stream into a capture.
inline plain_mutex& capture_gate() {
  static plain_mutex gate;
  return gate;
}

/// A query would end a capture that another thread has begun meanwhile: in this stream, or for the legacy one
/// in any blocking stream.
inline int query_unless_capturing(cudaStream_t stream) {
  const held_mutex gate(capture_gate());
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  const int status = clear_if_failed(cudaStreamIsCapturing(stream, &capture));
  if (status == cudaErrorStreamCaptureImplicit || capture != cudaStreamCaptureStatusNone)
    return cudaErrorNotReady;
  return status != 0 ? status : clear_if_failed(cudaStreamQuery(stream));
}

/// Until the stream is empty. Returns the runtime's last answer.
inline int await_stream(cudaStream_t stream, patience_record& record, long patience) {
  const relaxed_capture relaxed;
  return record.await(patience, [&] { return query_unless_capturing(stream); });
}

CUGUARD_DETAIL_END
