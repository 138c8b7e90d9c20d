// Programs with a kernel that outlasts the sanitizer's patience. The host releases it at once, so to the
// sanitizer it is only slow.
#pragma once

#include <thread>

#include "waiting.cuh"

__global__ void root_when_released(const volatile int* flag, float* x) {
  while (this_index() == 0 && *flag == 0) {
  }
  if (const int i = this_index(); i < count) x[i] = sqrtf(x[i]);
}

// The program does nothing more before its wait.
PROGRAM(slow_kernel) {
  volatile int* flag = host_flag();
  float* x = upload(radicands<float>(bug));
  cudaStream_t stream = new_stream();
  root_when_released<<<blocks, threads, 0, stream>>>(flag, x);
  *flag = 1;
  cudaStreamSynchronize(stream);
  show(x);
}

// Only the copy of the result waits for the slow kernel.
PROGRAM(slow_until_copy) {
  volatile int* flag = host_flag();
  float* x = upload(radicands<float>(bug));
  root_when_released<<<blocks, threads>>>(flag, x);
  *flag = 1;
  show(x);
}

// The copy is in the legacy stream, which waits for the kernel's.
PROGRAM(slow_in_blocking_stream) {
  volatile int* flag = host_flag();
  float* x = upload(radicands<float>(bug));
  float* other = upload(ramp<float>(1));
  root_when_released<<<blocks, threads, 0, new_stream(cudaStreamDefault)>>>(flag, x);
  twice<<<blocks, threads, 0, new_stream(cudaStreamDefault)>>>(other, other, count);  // which does not
  *flag = 1;
  show(x);
}

// Its stream is gone before another, which an event has put behind it, is waited for.
PROGRAM(slow_behind_event) {
  volatile int* flag = host_flag();
  float* x = upload(radicands<float>(bug));
  cudaEvent_t ended = nullptr;
  cudaEventCreate(&ended);
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  root_when_released<<<blocks, threads, 0, first>>>(flag, x);
  cudaEventRecord(ended, first);
  cudaStreamWaitEvent(second, ended);
  cudaStreamDestroy(first);
  *flag = 1;
  cudaStreamSynchronize(second);
  show(x);
}

// The slow kernel's NaN is passed on, and then overwritten.
PROGRAM(slow_then_more) {
  volatile int* flag = host_flag();
  float* x = upload(radicands<float>(bug));
  root_when_released<<<blocks, threads>>>(flag, x);
  *flag = 1;
  twice<<<blocks, threads>>>(x, x, count);
  cudaMemset(x, 0, bytes_of<float>(count));
  show(x);
}

// It is the later kernel, in another stream, that makes the NaN.
PROGRAM(slow_and_overtaken) {
  volatile int* flag = host_flag();
  float* x = upload(ramp<float>(5));
  float* y = upload(radicands<float>(bug));
  root_when_released<<<blocks, threads, 0, new_stream()>>>(flag, x);
  *flag = 1;
  library::wait();
  root<<<blocks, threads, 0, new_stream()>>>(y, x, count);
  cudaDeviceSynchronize();
  show(x);
}

// The kernel that makes the NaN is queued behind one that waits.
PROGRAM(slow_and_hiding) {
  volatile int* flag = host_flag();
  float* x = upload(radicands<float>(bug));
  meet<<<1, 1>>>(nullptr, flag, nullptr);
  root<<<blocks, threads>>>(x, x, count);
  *flag = 1;
  show(x);
}

// It is the kernel that is queued behind the slow one that passes the end of the integers.
PROGRAM(slow_and_followed) {
  volatile int* flag = host_flag();
  int* labels = upload(std::vector<int>(count));
  meet<<<1, 1>>>(labels, flag, nullptr);
  set_all<<<blocks, threads>>>(labels, 7, bug ? count + 1 : count);
  *flag = 1;
  show(labels);
}

__global__ void root_through_table(float* const* table) {
  if (const int i = this_index(); i < count) table[0][i] = sqrtf(table[0][i] - 10);
}

// The NaN is made after the slow kernel, by a launch that has nothing to be scanned.
PROGRAM(slow_before_table) {
  volatile int* flag = host_flag();
  float* x = upload(ramp<float>(bug ? 1 : 200));
  float** table = upload(std::vector<float*>{x});
  root_when_released<<<blocks, threads>>>(flag, x);
  *flag = 1;
  root_through_table<<<blocks, threads>>>(table);
  show(x);
}

// While the slow kernel runs, integers that read as NaN are uploaded into the rest of its arena.
PROGRAM(slow_beside_upload) {
  volatile int* flag = host_flag();
  float* arena = upload(ramp<float>(5, 4 * count));
  cudaStream_t copies = new_stream();
  const std::vector<int> labels(count, INT_MAX);
  cudaLaunchHostFunc(
      copies, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(150)); }, nullptr);
  cudaMemcpyAsync(arena + count + count, labels.data(), bytes_of<int>(count), cudaMemcpyHostToDevice, copies);
  root_when_released<<<blocks, threads, 0, new_stream()>>>(flag, arena);
  cudaStreamSynchronize(copies);
  *flag = 1;
  cudaDeviceSynchronize();
  show(arena);
}

/// Says that it has started, in flags[1], and ends when flags[0] is set.
__global__ void divide_when_released(volatile int* flags, float* x, float above, float below) {
  x[this_index()] = above / below;
  flags[1] = 1;
  while (flags[0] == 0) {
  }
}

inline void await_start(const volatile int* flags, cudaStream_t idle) {
  while (flags[1] == 0) cudaStreamQuery(idle);
}

// Two threads launch from one line into the halves of an allocation, and the second's NaN is there when the
// first ends.
PROGRAM(slow_workers) {
  float* x = upload(ramp<float>(1, 64));
  volatile int* flags[] = {host_flag(), host_flag()};
  cudaStream_t streams[] = {new_stream(), new_stream()};
  std::thread workers[2];
  for (int i = 0; i < 2; ++i) {
    workers[i] = std::thread([&, i] {
      divide_when_released<<<1, 32, 0, streams[i]>>>(flags[i], i == 0 ? x : x + 32, 0,
                                                     bug && i == 1 ? 0.0F : 3.0F);
    });
    await_start(flags[i], streams[i]);
  }
  for (int i = 0; i < 2; ++i) {
    *flags[i] = 1;
    workers[i].join();
  }
  cudaDeviceSynchronize();
  show(x, 64);
}

// Once the kernel in the legacy stream runs, another thread captures in a blocking stream.
PROGRAM(slow_beside_capture) {
  volatile int* flags = host_flag();
  float* x = upload(ramp<float>(1));
  cudaStream_t stream = new_stream(cudaStreamDefault);
  std::thread capturing([&] {
    await_start(flags, stream);
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    std::printf("%d\n", cudaStreamEndCapture(stream, &graph));
    *flags = 1;
  });
  divide_when_released<<<1, 32>>>(flags, x, 2, 3);
  capturing.join();
  show(x);
}

// The event is recorded before its stream is put behind the slow kernel, so it says nothing of that.
PROGRAM(slow_after_event) {
  volatile int* flags[] = {host_flag(), host_flag()};
  float* x = upload(radicands<float>(bug));
  float* y = upload(ramp<float>(1));
  cudaStream_t streams[] = {new_stream(), new_stream()};
  cudaEvent_t events[2] = {};
  root_when_released<<<blocks, threads, 0, streams[0]>>>(flags[0], x);
  meet<<<1, 1, 0, streams[1]>>>(nullptr, flags[1], y);
  for (int i = 0; i < 2; ++i) {
    cudaEventCreate(events + i);
    cudaEventRecord(events[i], streams[i]);
  }
  cudaStreamWaitEvent(streams[1], events[0]);
  *flags[1] = 1;
  cudaEventSynchronize(events[1]);
  *flags[0] = 1;
  cudaDeviceSynchronize();
  show(x);
}

// An event orders the two streams only inside a graph.
PROGRAM(slow_before_capture) {
  volatile int* flag = host_flag();
  float* x = upload(radicands<float>(bug));
  cudaStream_t streams[] = {new_stream(), new_stream()};
  cudaEvent_t event = nullptr;
  cudaGraph_t graph = nullptr;
  cudaEventCreate(&event);
  root_when_released<<<blocks, threads, 0, streams[0]>>>(flag, x);
  cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 2; ++i) {
    cudaEventRecord(event, streams[i]);
    cudaStreamWaitEvent(streams[1 - i], event);
  }
  cudaStreamEndCapture(streams[0], &graph);
  cudaStreamSynchronize(streams[1]);
  *flag = 1;
  cudaDeviceSynchronize();
  show(x);
}
