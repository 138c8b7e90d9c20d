// Queries, and work that waits for the host or for room.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "fixture.cuh"

inline int* mapped_int() {
  int* pointer = nullptr;
  REQUIRE(cudaHostAlloc(&pointer, sizeof(int), cudaHostAllocMapped) == cudaSuccess);
  *pointer = 0;
  return pointer;
}

/// More queries than let time pass, and than a queue has room for.
inline bool stays_not_ready(cudaStream_t stream) {
  for (int query = 0; query < 5000; ++query) {
    if (cudaStreamQuery(stream) != cudaErrorNotReady) return false;
  }
  return true;
}

enum class spin { plainly, counting, atomically, with_barrier };

/// Adds 1 to `marks` before it waits, and 10 after.
__global__ void await_flag(int* flag, int* marks, spin how = spin::plainly) {
  const volatile int* seen = flag;
  if (threadIdx.x == 0) atomicAdd(marks, 1);
  __shared__ volatile int rounds;
  while (how == spin::plainly && *seen == 0) {
  }
  while (how == spin::counting && *seen == 0) rounds = rounds + 1;
  while (how == spin::atomically && atomicAdd(flag, 0) == 0) {
  }
  while (how == spin::with_barrier && __syncthreads_or(*seen) == 0) {
  }
  if (threadIdx.x == 0) atomicAdd(marks, 10);
}

__global__ void count_up(volatile int* counter, int to) {
  while (*counter < to) *counter = *counter + 1;
}

SIM_TEST_CASE("a query leaves a kernel that waits for the host where it is") {
  cudaStream_t stream = new_stream();
  for (const spin how : {spin::plainly, spin::counting, spin::atomically, spin::with_barrier}) {
    int* flag = mapped_int();
    int* marks = mapped_int();
    await_flag<<<1, 2, 0, stream>>>(flag, marks, how);
    for (int query = 0; query < 4; ++query) CHECK(cudaStreamQuery(stream) == cudaErrorNotReady);
    CHECK(*marks == 1);
    *flag = 1;
    CHECK(cudaStreamQuery(stream) == cudaSuccess);
    CHECK(*marks == 11);
  }
}

SIM_TEST_CASE("no query hangs on a kernel that waits in another stream") {
  int* flag = mapped_int();
  int* marks = mapped_int();
  cudaStream_t waiting = new_stream(cudaStreamDefault);
  cudaStream_t asked = new_stream();
  cudaEvent_t done = new_event();
  await_flag<<<1, 1, 0, waiting>>>(flag, marks);
  CHECK(cudaEventRecord(done, waiting) == cudaSuccess);
  SUBCASE("behind an event") {
    CHECK(cudaStreamWaitEvent(asked, done) == cudaSuccess);
    CHECK(stays_not_ready(asked));
  }
  SUBCASE("the legacy stream") { CHECK(stays_not_ready(cudaStreamLegacy)); }
  SUBCASE("as time passes") {
    for (int query = 0; query < 200; ++query) CHECK(cudaStreamQuery(asked) == cudaSuccess);
  }
  CHECK(*marks == 1);
  CHECK(cudaEventQuery(done) == cudaErrorNotReady);
  *flag = 1;
  CHECK(cudaEventSynchronize(done) == cudaSuccess);
  CHECK(*marks == 11);
}

SIM_TEST_CASE("a kernel that is merely long ends in one query") {
  int* counter = mapped_int();
  count_up<<<1, 1>>>(counter, 1500000);
  CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
  CHECK(cudaStreamQuery(nullptr) == cudaSuccess);
  CHECK(*counter == 1500000);
}

SIM_TEST_CASE("the watchdog ends a wait for a kernel that a query has paused") {
  sim::set("watchdog=1");
  await_flag<<<1, 1>>>(mapped_int(), mapped_int());
  for (int query = 0; query < 3; ++query) CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
  CHECK(cudaDeviceSynchronize() == cudaErrorLaunchTimeout);
}

SIM_TEST_CASE("a host function that blocks holds up its stream, but no query") {
  SUBCASE("deferred") {}
  SUBCASE("concurrent") { sim::set("concurrent=1"); }
  struct gate {
    std::mutex lock;
    std::atomic<int> passed{0};
  } shared;
  const auto pass = [](void* data) {
    gate& at = *static_cast<gate*>(data);
    const std::lock_guard<std::mutex> held(at.lock);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    ++at.passed;
  };
  int* out = mapped_int();
  cudaStream_t stream = new_stream();
  shared.lock.lock();
  CHECK(cudaLaunchHostFunc(stream, pass, &shared) == cudaSuccess);
  fill<<<1, 1, 0, stream>>>(out, 7);
  CHECK(stays_not_ready(stream));
  CHECK(*out == 0);
  shared.lock.unlock();
  CHECK(cudaStreamSynchronize(stream) == cudaSuccess);
  CHECK(shared.passed.load() == 1);
  CHECK(*out == 7);
}

SIM_TEST_CASE("in order, a kernel without room holds up later kernels, but no copy") {
  for (const bool in_order : {false, true}) {
    sim::reset(in_order ? "in-order=1" : "concurrent=1");
    cudaDeviceProp gpu{};
    REQUIRE(cudaGetDeviceProperties(&gpu, 0) == cudaSuccess);
    const int most = static_cast<int>(gpu.sharedMemPerBlockOptin) * 3 / 4;
    REQUIRE(cudaFuncSetAttribute(await_flag, cudaFuncAttributeMaxDynamicSharedMemorySize, most) ==
            cudaSuccess);
    int* flag = mapped_int();
    int* without_room = mapped_int();
    int* small = mapped_int();
    cudaStream_t copies = new_stream();
    await_flag<<<gpu.multiProcessorCount, 1, most, new_stream()>>>(flag, mapped_int());
    await_flag<<<1, 1, most, new_stream()>>>(flag, without_room);
    fill<<<1, 1, 0, new_stream()>>>(small, 7);
    CHECK(cudaMemcpyAsync(mapped_int(), device_array<int>(1), 4, cudaMemcpyDefault, copies) == cudaSuccess);
    CHECK(cudaStreamQuery(copies) == cudaSuccess);
    CHECK(*without_room == 0);
    CHECK(*small == (in_order ? 0 : 7));
    *flag = 1;
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
    CHECK(*without_room == 11);
    CHECK(*small == 7);
  }
}

SIM_TEST_CASE("an event in a blocking stream follows the legacy stream's work, and the other way round") {
  for (const char* mode : {"concurrent=0", "concurrent=1"}) {
    for (const bool works_in_legacy : {false, true}) {
      sim::reset(mode);
      int* flag = mapped_int();
      int* marks = mapped_int();
      cudaStream_t blocking = new_stream(cudaStreamDefault);
      cudaEvent_t done = new_event();
      await_flag<<<1, 1, 0, works_in_legacy ? cudaStreamLegacy : blocking>>>(flag, marks);
      CHECK(cudaEventRecord(done, works_in_legacy ? blocking : cudaStreamLegacy) == cudaSuccess);
      for (int query = 0; query < 3; ++query) CHECK(cudaEventQuery(done) == cudaErrorNotReady);
      *flag = 1;
      CHECK(cudaEventQuery(done) == cudaSuccess);
      CHECK(*marks == 11);
    }
  }
}

SIM_TEST_CASE("a query of the legacy stream does not order the blocking streams") {
  int* unrelated = mapped_int();
  cudaStream_t later = new_stream(cudaStreamDefault);
  fill<<<1, 1, 0, new_stream(cudaStreamDefault)>>>(unrelated, 1);
  CHECK(cudaStreamQuery(cudaStreamLegacy) == cudaErrorNotReady);
  fill<<<1, 1, 0, later>>>(mapped_int(), 2);
  CHECK(cudaStreamSynchronize(later) == cudaSuccess);
  CHECK(*unrelated == 0);
}

SIM_TEST_CASE("a query of finished work runs nothing, and leaves the last error") {
  int* out = mapped_int();
  cudaStream_t idle = new_stream();
  cudaEvent_t done = new_event();
  CHECK(cudaEventRecord(done) == cudaSuccess);
  CHECK(cudaEventSynchronize(done) == cudaSuccess);
  fill<<<1, 1>>>(out, 1);
  CHECK(cudaSetDevice(99) == cudaErrorInvalidDevice);
  for (int query = 0; query < 3; ++query) {
    CHECK(cudaEventQuery(done) == cudaSuccess);
    CHECK(cudaStreamQuery(idle) == cudaSuccess);
  }
  CHECK(*out == 0);
  CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
}
