// Programs whose kernels wait for each other, or for the host. All of them end without the sanitizer. On the
// simulator they need concurrent=1 or in-order=1. The bug in each is a NaN, made once the waiting is over.
#pragma once

#include <mutex>

#include "common.cuh"
#include "hoarding.cuh"

/// Sets one flag, waits for another, and leaves its mark. A flag may be null.
__global__ void meet(volatile int* set, const volatile int* awaited, float* mark) {
  if (this_index() != 0) return;
  if (set) *set = 1;
  while (awaited && *awaited == 0) {
  }
  if (mark) *mark += 1;
}

/// The first of two.
inline volatile int* host_flag() {
  int* flag = nullptr;
  cudaHostAlloc(&flag, 2 * sizeof(int), cudaHostAllocMapped);
  flag[0] = flag[1] = 0;
  return flag;
}

struct gpu_room {
  unsigned multiprocessors = 0;
  int of_meet = registers_of_a_warp(meet);
  std::size_t all_shared = 0;         ///< leaves no room on a multiprocessor
  std::size_t nearly_all_shared = 0;  ///< leaves room on a multiprocessor only for a block that needs none

  gpu_room() {
    int all = 0;
    int reserved = 0;
    cudaDeviceGetAttribute(&all, cudaDevAttrMultiProcessorCount, 0);
    multiprocessors = static_cast<unsigned>(all);
    cudaDeviceGetAttribute(&all, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
    cudaDeviceGetAttribute(&reserved, cudaDevAttrReservedSharedMemoryPerBlock, 0);
    all_shared = static_cast<std::size_t>(all);
    nearly_all_shared = static_cast<std::size_t>(all - reserved);
    // This also loads the kernel, which later could wait for those that are running.
    cudaFuncSetAttribute(meet, cudaFuncAttributeMaxDynamicSharedMemorySize, all);
  }
};

struct meeting : gpu_room {
  int* flags = upload(std::vector<int>(4));
  float* marks = upload(ramp<float>(10, 4));
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();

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
  meet<<<at.multiprocessors, 1, at.all_shared, at.first>>>(nullptr, flag, nullptr);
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
  library::occupy(at.multiprocessors, at.all_shared, at.flags, at.first);
  float* late = upload(ramp<float>(4));
  cudaMemsetAsync(at.flags, 1, sizeof(int), at.second);
  cudaDeviceSynchronize();
  show(late);
  at.end(bug);
}

// The scan before the copy finds no room until its buffer is gone.
PROGRAM(freed_before_scan) {
  const meeting at;
  float* gone = nullptr;
  float* seen = nullptr;
  cudaMallocAsync(&gone, bytes_of<float>(count), at.second);
  cudaMemsetAsync(gone, 0, bytes_of<float>(count), at.second);
  cudaMallocHost(&seen, bytes_of<float>(count));
  library::occupy(at.multiprocessors, at.all_shared, at.flags, at.first);
  cudaMemcpyAsync(seen, gone, bytes_of<float>(count), cudaMemcpyDeviceToHost, at.second);
  cudaFreeAsync(gone, at.second);
  cudaMemsetAsync(at.flags, 1, sizeof(int), at.second);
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

// As a benchmark does, it queues its work behind a kernel that holds the stream, round after round.
PROGRAM(released_by_host) {
  volatile int* flag = host_flag();
  float* x = upload(ramp<float>(5));
  for (int round = 0; round < 20; ++round) {
    *flag = 0;
    meet<<<1, 1>>>(nullptr, flag, x);
    root<<<blocks, threads>>>(x, x, count);
    *flag = 1;
    cudaDeviceSynchronize();
  }
  show(x);
  meeting().end(bug);
}

// A kernel waits in the only stream. The next stream's kernel leaves little room, and waits in its turn.
PROGRAM(late_filler) {
  const gpu_room room;
  int* flags = upload(std::vector<int>(2));
  meet<<<1, 1>>>(nullptr, flags, nullptr);
  meet<<<room.multiprocessors, 1, room.nearly_all_shared, new_stream()>>>(flags, flags + 1, nullptr);
  meet<<<1, 1>>>(flags + 1, nullptr, nullptr);
  cudaDeviceSynchronize();
  meeting().end(bug);
}

// Another library's kernel takes nearly all the room that the first has left, and waits for a copy behind
// that one.
PROGRAM(unseen_filler) {
  const gpu_room room;
  volatile int* start = host_flag();
  int* flag = upload(std::vector<int>(1));
  const int one = 1;
  library::occupy(1, 0, upload(std::vector<int>{1}), nullptr);  // which loads it
  meet<<<1, 1>>>(nullptr, start, upload(ramp<float>(1)));
  library::occupy(room.multiprocessors, room.nearly_all_shared, flag, library::new_stream());
  *start = 1;
  cudaMemcpyAsync(flag, &one, sizeof one, cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  meeting().end(bug);
}

// Another library makes the streams, of which one shares a hardware queue with the kernel that waits.
PROGRAM(unseen_streams) {
  int* flags = upload(std::vector<int>(8));
  const int one = 1;
  for (int i = 0; i < 8; ++i) {
    meet<<<1, 1>>>(nullptr, flags + i, nullptr);
    cudaMemcpyAsync(flags + i, &one, sizeof one, cudaMemcpyHostToDevice, library::new_stream());
    cudaDeviceSynchronize();
  }
  meeting().end(bug);
}

// The kernel that waits leaves registers for the one that releases it, and none for a scan.
PROGRAM(few_registers) {
  const meeting at;
  hoard_but_for(at.of_meet, at.multiprocessors, at.flags, at.marks, at.first);
  meet<<<1, 1, 0, at.second>>>(at.flags, nullptr, upload(ramp<float>(1)));
  at.end(bug);
}

// The same with another library's kernel, whose registers the sanitizer does not know. It ends only on a GPU
// that lets a kernel overtake one that finds no room.
PROGRAM(unseen_hoarder) {
  const meeting at;
  library::hoard(at.of_meet, at.multiprocessors, at.flags, at.marks, at.first);
  meet<<<1, 1, 0, at.second>>>(at.flags, nullptr, at.marks + 2);
  at.end(bug);
}

// Only an event shows that the registers are free again.
PROGRAM(few_registers_until_event) {
  const meeting at;
  float* x = upload(radicands<float>(bug));
  cudaEvent_t ended = nullptr;
  cudaEventCreate(&ended);
  hoard_but_for(at.of_meet, at.multiprocessors, at.flags, at.marks, at.first);
  cudaEventRecord(ended, at.first);
  cudaMemsetAsync(at.flags, 1, sizeof(int), at.second);
  cudaEventSynchronize(ended);
  root<<<blocks, threads, 0, at.second>>>(x, x, count);
  cudaDeviceSynchronize();
  show(x);
}

// A host function holds its stream until the program has queued the rest.
PROGRAM(behind_host_function) {
  const meeting at;
  std::mutex held;
  held.lock();
  cudaLaunchHostFunc(
      at.first, [](void* mutex) { const std::lock_guard lock(*static_cast<std::mutex*>(mutex)); }, &held);
  meet<<<1, 1, 0, at.first>>>(nullptr, nullptr, at.marks);
  held.unlock();
  at.end(bug);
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
