// A stream and device memory of a canary's own. Once one call has failed the rest do nothing, so a canary
// reads as a plain sequence with one question at its end.
#pragma once

#include "../compare/byte_buffer.hpp"
#include "diagnosis.hpp"

CUGUARD_DETAIL_BEGIN

class workspace : uncopyable {
 public:
  /// On the current device.
  explicit workspace(std::size_t size) : size_(size) {
    if (!step(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "cudaStreamCreateWithFlags"))
      stream_ = nullptr;
    if (ok() && size > 0 && !step(cudaMalloc(&memory_, size), "cudaMalloc")) memory_ = nullptr;
  }

  /// Each release gets a second try, since one that fails would leak.
  ~workspace() {
    if (memory_ && !succeeded(cudaFree(memory_))) clear_if_failed(cudaFree(memory_));
    if (stream_ && !succeeded(cudaStreamDestroy(stream_))) clear_if_failed(cudaStreamDestroy(stream_));
  }

  bool ok() const { return status_ == 0; }
  int status() const { return status_; }
  const char* failed_call() const { return call_; }
  cudaStream_t stream() const { return stream_; }
  char* at(std::size_t offset) const { return static_cast<char*>(memory_) + offset; }

  /// Keeps the first failure.
  bool step(cudaError_t status, const char* call) {
    if (!succeeded(status) && ok()) {
      status_ = status;
      call_ = call;
    }
    return status == cudaSuccess;
  }

  void copy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
    if (ok()) step(cudaMemcpyAsync(to, from, size, kind, stream_), "cudaMemcpyAsync");
  }

  /// Also after a failure, since work that is under way may use memory that is about to be freed.
  void wait() {
    if (stream_) step(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  }

  /// An operation may use a default stream, as cuBLAS does, and ours is not ordered against those.
  void wait_for_default_streams() {
    if (!ok() || legacy_stream_is_off_limits()) return;
    if (step(cudaStreamSynchronize(cudaStreamLegacy), "cudaStreamSynchronize")) {
      step(cudaStreamSynchronize(cudaStreamPerThread), "cudaStreamSynchronize");
    }
  }

  void wait_for_device() {
    if (ok()) step(static_cast<cudaError_t>(probe_device_work()), "cudaDeviceSynchronize");
  }

  void upload(const byte_buffer& image) { copy(memory_, image.at(0), size_, cudaMemcpyHostToDevice); }

  /// All of the memory, after waiting for the stream.
  void download(byte_buffer& image) {
    std::memset(image.at(0), stale_byte, size_);
    copy(image.at(0), memory_, size_, cudaMemcpyDeviceToHost);
    wait();
  }

  /// Whether `image` comes back as it went. If not, adds `canary.transfer`, having filled the memory from
  /// the device's side to learn which direction is at fault.
  bool round_trip(const byte_buffer& image, const device_facts& device, report& out) {
    byte_buffer returned(size_);
    upload(image);
    download(returned);
    if (returned == image || !ok()) return ok();
    step(cudaMemsetAsync(memory_, marker_byte, size_, stream_), "cudaMemsetAsync");
    download(returned);
    byte_buffer marked(size_);
    std::memset(marked.at(0), marker_byte, size_);
    if (ok()) broken_copy(returned == marked ? "host to device" : "device to host", device, out);
    return false;
  }

  /// The report on the call that failed.
  report failure_cause() const { return diagnose_own_call(status_, call_); }

 private:
  static constexpr int stale_byte = 0x3C;  // so that a copy that does nothing shows
  static constexpr int marker_byte = 0x69;

  std::size_t size_;
  void* memory_ = nullptr;
  cudaStream_t stream_ = nullptr;
  int status_ = 0;
  const char* call_ = "";
};

CUGUARD_DETAIL_END
