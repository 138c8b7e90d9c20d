// Programs whose kernels wait for each other, or for the host. All of them end without the sanitizer. On the
// simulator they need concurrent=1. The bug in each is a NaN, made once the waiting is over.
#pragma once

#include "common.cuh"

/// Sets one flag, waits for another, and leaves its mark. A flag may be null.
__global__ void meet(volatile int* set, const volatile int* awaited, float* mark) {
  if (this_index() != 0) return;
  if (set) *set = 1;
  while (awaited && *awaited == 0) {
  }
  if (mark) *mark += 1;
}

struct meeting {
  int* flags = upload(std::vector<int>(4));
  float* marks = upload(ramp<float>(10, 4));
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  unsigned multiprocessors = 0;
  std::size_t nearly_all_shared = 0;  ///< leaves room on a multiprocessor only for a block that needs none

  meeting() {
    int all = 0;
    int reserved = 0;
    cudaDeviceGetAttribute(&all, cudaDevAttrMultiProcessorCount, 0);
    multiprocessors = static_cast<unsigned>(all);
    cudaDeviceGetAttribute(&all, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
    cudaDeviceGetAttribute(&reserved, cudaDevAttrReservedSharedMemoryPerBlock, 0);
    nearly_all_shared = static_cast<std::size_t>(all - reserved);
    // This also loads the kernel, which later could wait for those that are running.
    cudaFuncSetAttribute(meet, cudaFuncAttributeMaxDynamicSharedMemorySize, all);
  }

  void end(bool bug) const {
    cudaDeviceSynchronize();
    show(marks, 4);
    float* x = upload(radicands<float>(bug));
    root<<<blocks, threads, 0, second>>>(x, x, count);
    cudaDeviceSynchronize();
    show(x);
  }
};

PROGRAM(handshake) {
  const meeting at;
  for (int round = 0; round < 3; ++round) {
    cudaMemset(at.flags, 0, bytes_of<int>(4));
    cudaDeviceSynchronize();
    meet<<<1, 1, 0, at.first>>>(at.flags, at.flags + 1, at.marks);
    meet<<<1, 1, 0, at.second>>>(at.flags + 1, at.flags, at.marks + 1);
    cudaDeviceSynchronize();
  }
  at.end(bug);
}

// The persistent kernel is launched once with nothing to wait for, as a warm-up is.
PROGRAM(little_room) {
  const meeting at;
  for (const int* awaited : {static_cast<int*>(nullptr), at.flags + 1}) {
    meet<<<at.multiprocessors, 1, at.nearly_all_shared, at.first>>>(nullptr, awaited, at.marks);
    meet<<<1, 1, 0, at.second>>>(awaited ? at.flags + 1 : nullptr, nullptr, at.marks + 1);
  }
  at.end(bug);
}

// The small kernel is still waiting when the large one arrives, and the next in its stream releases that.
PROGRAM(three_in_turn) {
  const meeting at;
  for (const int* awaited : {static_cast<int*>(nullptr), at.flags})
    meet<<<1, 1, 0, at.second>>>(nullptr, awaited, at.marks + 1);
  meet<<<at.multiprocessors, 1, at.nearly_all_shared, at.first>>>(at.flags, at.flags + 1, at.marks);
  meet<<<1, 1, 0, at.second>>>(at.flags + 1, nullptr, at.marks + 2);
  at.end(bug);
}

// There are more streams than hardware queues, and the kernels wait only in the second round.
PROGRAM(shared_queue) {
  const meeting at;
  cudaStream_t far = nullptr;
  for (int i = 0; i < 7; ++i) far = new_stream();
  for (const int* awaited : {static_cast<int*>(nullptr), at.flags}) {
    meet<<<1, 1, 0, at.first>>>(nullptr, awaited, at.marks);
    meet<<<1, 1, 0, far>>>(awaited ? at.flags : nullptr, nullptr, at.marks + 1);
  }
  at.end(bug);
}

// The host allocates, reads and then releases the kernel, which was given no buffer that is watched.
PROGRAM(released_by_copy) {
  const meeting at;
  auto* flag = static_cast<int*>(library::allocate(sizeof(int)));
  const int zero = 0;
  const int one = 1;
  float seen = 0;
  cudaMemcpy(flag, &zero, sizeof zero, cudaMemcpyHostToDevice);
  meet<<<at.multiprocessors, 1, at.nearly_all_shared, at.first>>>(nullptr, flag, nullptr);
  void* scratch = nullptr;
  cudaMallocAsync(&scratch, 64, at.second);
  cudaMemcpyAsync(&seen, at.marks, sizeof seen, cudaMemcpyDeviceToHost, at.second);
  cudaFreeAsync(scratch, at.second);
  cudaMemcpyAsync(flag, &one, sizeof one, cudaMemcpyHostToDevice, at.second);
  at.end(bug);
}

// The persistent kernel is another library's.
PROGRAM(unseen_waiter) {
  const meeting at;
  library::occupy(at.multiprocessors, at.nearly_all_shared, at.flags, at.first);
  meet<<<1, 1, 0, at.second>>>(at.flags, nullptr, at.marks);
  at.end(bug);
}

// The kernel that waits has the only stream, until the workers' are made. It is the legacy one.
PROGRAM(late_streams) {
  int* flag = upload(std::vector<int>(1));
  meet<<<1, 1>>>(nullptr, flag, nullptr);
  for (int i = 0; i < 8; ++i) meet<<<1, 1, 0, new_stream()>>>(i == 7 ? flag : nullptr, nullptr, nullptr);
  cudaDeviceSynchronize();
  meeting().end(bug);
}

// An allocation in stream order is no work for the GPU, so the last stream gets past it.
PROGRAM(allocation_behind) {
  const meeting at;
  cudaStream_t far = nullptr;
  for (int i = 0; i < 7; ++i) far = new_stream();
  library::occupy(1, 0, at.flags, at.first);
  void* scratch = nullptr;
  cudaMallocAsync(&scratch, 64, at.first);
  meet<<<1, 1, 0, far>>>(at.flags, nullptr, at.marks);
  at.end(bug);
}

// The fill of the new buffer finds room only after the program has written it.
PROGRAM(allocation_beside) {
  const meeting at;
  library::occupy(at.multiprocessors, at.nearly_all_shared, at.flags, at.first);
  float* late = upload(ramp<float>(4));
  cudaMemsetAsync(at.flags, 1, sizeof(int), at.second);
  cudaDeviceSynchronize();
  show(late);
  at.end(bug);
}

// No hooked call says that the large kernel has ended, and the next launch from its place waits for nothing.
PROGRAM(waited_once) {
  const meeting at;
  float* x = upload(radicands<float>(bug));
  meet<<<at.multiprocessors, 1, 0, at.first>>>(nullptr, at.flags, at.marks);
  for (const bool is_first : {true, false}) {
    root<<<blocks, threads, 0, is_first ? at.first : at.second>>>(x, x, is_first ? 0 : count);
    cudaMemsetAsync(at.flags, 1, sizeof(int), at.second);
    library::wait();
  }
  show(x);
}

__global__ void root_when_released(const volatile int* flag, float* x) {
  while (this_index() == 0 && *flag == 0) {
  }
  if (const int i = this_index(); i < count) x[i] = sqrtf(x[i]);
}

// To the sanitizer, it is a kernel that is only slow: the program does nothing more before its wait.
PROGRAM(slow_kernel) {
  int* flag = nullptr;
  cudaHostAlloc(&flag, sizeof(int), cudaHostAllocMapped);
  *flag = 0;
  float* x = upload(radicands<float>(bug));
  cudaStream_t stream = new_stream();
  root_when_released<<<blocks, threads, 0, stream>>>(flag, x);
  *static_cast<volatile int*>(flag) = 1;
  cudaStreamSynchronize(stream);
  show(x);
}

// With one stream nothing can be held up, so even the kernel that waits is watched.
PROGRAM(released_by_host) {
  int* flag = nullptr;
  cudaHostAlloc(&flag, sizeof(int), cudaHostAllocMapped);
  *flag = 0;
  float* x = upload(radicands<float>(bug));
  meet<<<1, 1>>>(nullptr, flag, x);
  root<<<blocks, threads>>>(x, x, count);
  *static_cast<volatile int*>(flag) = 1;
  show(x);
}

// Each stream's grids cover the GPU, and none waits: they take turns, and all are watched.
PROGRAM(large_grids) {
  const meeting at;
  float* x[] = {upload(ramp<float>(3)), upload(radicands<float>(bug))};
  for (int round = 0; round < 3; ++round) {
    twice<<<at.multiprocessors, 4, 0, at.first>>>(x[0], x[0], count);
    twice<<<at.multiprocessors, 4, 0, at.second>>>(x[1], x[1], count);
  }
  root<<<at.multiprocessors, 4, 0, at.second>>>(x[1], x[1], count);
  cudaDeviceSynchronize();
  for (const float* each : x) show(each);
}
