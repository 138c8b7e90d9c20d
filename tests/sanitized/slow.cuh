// Programs with a kernel that outlasts the sanitizer's patience. The host releases it at once, so to the
// sanitizer it is only slow.
#pragma once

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
  cudaEvent_t ended = nullptr;
  cudaEventCreate(&ended);
  cudaStream_t first = new_stream();
  root_when_released<<<blocks, threads, 0, first>>>(flag, x);
  cudaEventRecord(ended, first);
  *flag = 1;
  cudaEventSynchronize(ended);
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
