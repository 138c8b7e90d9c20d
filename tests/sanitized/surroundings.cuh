// Programs that the sanitizer could harm, or misread: threads, captures, other files, and a GPU that is full.
#pragma once

#include <thread>

#include "../sim/control.hpp"
#include "common.cuh"

// They share the legacy stream, and allocate and free meanwhile.
PROGRAM(threads) {
  std::vector<std::vector<float>> results(6, std::vector<float>(32));
  std::vector<std::thread> workers;
  for (std::size_t worker = 0; worker < results.size(); ++worker) {
    workers.emplace_back([&, worker] {
      cudaStream_t stream = worker % 2 == 0 ? nullptr : cudaStreamPerThread;
      for (int round = 0; round < 8; ++round) {
        float* x = upload(ramp<float>(bug && worker == 4 && round == 5 ? -0.1F : 5, 32));
        root<<<1, 32, 0, stream>>>(x, x, 32);
        twice<<<1, 32, 0, stream>>>(x, x, 32);
        cudaMemcpy(results[worker].data(), x, bytes_of<float>(32), cudaMemcpyDeviceToHost);
        cudaFree(x);
      }
    });
  }
  for (std::thread& worker : workers) worker.join();
  for (const std::vector<float>& values : results) print_hash(values.data(), bytes_of<float>(32));
}

// The second GPU makes the NaN, and the first passes it on.
PROGRAM(two_gpus) {
  float* near = fresh<float>();
  cudaSetDevice(1);
  float* far = upload(radicands<float>(bug));
  root<<<blocks, threads>>>(far, far, count);
  cudaSetDevice(0);
  cudaMemcpyPeer(near, 0, far, 1, bytes_of<float>(count));
  twice<<<blocks, threads>>>(near, near, count);
  show(near);
}

// The poison must be there before a stream that waits for nothing writes.
PROGRAM(fresh_on_a_stream) {
  cudaStream_t stream = new_stream();
  float* out = fresh<float>();
  set_all<<<blocks, threads, 0, stream>>>(out, 4.0F, bug ? count - 4 : count);
  cudaStreamSynchronize(stream);
  cudaDeviceSynchronize();
  show(out);
}

// The program marks its output with NaN, and then overwrites some of it.
PROGRAM(markers) {
  float* in = upload(radicands<float>(bug));
  float* marked = upload(std::vector<float>(count, NAN));
  float* cleared = fresh<float>();
  cudaMemset(cleared, 0xFF, bytes_of<float>(count));
  twice<<<blocks, threads>>>(in, cleared, count / 2);
  root<<<blocks, threads>>>(in, marked, count / 2);
  show(marked);
  show(cleared);
}

PROGRAM(after_reset) {
  float* x = upload(ramp<float>(5));
  twice<<<blocks, threads>>>(x, x, count);
  show(x);
  library::reset();
  x = upload(radicands<float>(bug));
  root<<<blocks, threads>>>(x, x, count);
  show(x);
}

PROGRAM(pending_error) {
  cudaSetDevice(99);
  float* x = upload(radicands<float>(bug));
  root<<<blocks, threads>>>(x, x, count);
  show(x);
  cudaFree(x);
}

// The launch that is refused never runs, so it is not the one that gets the blame.
PROGRAM(refused_first) {
  float* x = upload(radicands<float>(bug));
  cudaStream_t streams[] = {new_stream(), new_stream()};
  if (bug) twice<<<1, 2000, 0, streams[0]>>>(x, x, count);
  root<<<blocks, threads, 0, streams[1]>>>(x, x, count);
  cudaDeviceSynchronize();
  show(x);
}

// The rest have no bug, and the sanitizer cannot watch all of what they do.

PROGRAM(capture) {
  cudaStream_t stream = new_stream(cudaStreamDefault);
  cudaStream_t beside = new_stream();
  float* x = upload(ramp<float>(5));
  float* y = upload(ramp<float>(7));
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  twice<<<blocks, threads, 0, stream>>>(x, x, count);
  twice<<<blocks, threads, 0, beside>>>(y, y, count);
  std::thread([] { fresh<float>(); }).join();
  root<<<blocks, threads, 0, stream>>>(x, x, count);
  std::printf("%d\n", cudaStreamEndCapture(stream, &graph));
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, stream);
  cudaDeviceSynchronize();
  show(x);
  show(y);
}

// Another file frees the buffer, and allocates a larger one at its address.
PROGRAM(address_comes_back) {
  float* first = upload(ramp<float>(5, 8));
  twice<<<1, 8>>>(first, first, 8);
  library::release(first);
  auto* second = static_cast<float*>(library::allocate(bytes_of<float>(count)));
  put(second, ramp<float>(5));
  twice<<<blocks, threads>>>(second, second, count);
  twice<<<blocks, threads>>>(second, second, count);
  show(second);
  std::printf("%d\n", first == second);
  cudaFree(second);
}

PROGRAM(all_memory) {
  cudaFree(fresh<float>());
  std::size_t free_bytes = 0;
  std::size_t total = 0;
  float* x = nullptr;
  cudaMemGetInfo(&free_bytes, &total);
  std::printf("%d\n", cudaMalloc(&x, library::free_memory()));
  set_all<<<blocks, threads>>>(x, 1.0F, count);
  show(x);
  std::printf("%d\n", cudaPeekAtLastError());
  std::printf("%d\n", cudaMalloc(&x, total));
}

// As if its kernels filled the GPU and waited for the host.
PROGRAM(busy_gpu) {
  float* x = upload(ramp<float>(5));
  sim::set("busy=1");
  float* y = upload(ramp<float>(6));
  float* z = fresh<float>();
  twice<<<blocks, threads>>>(y, z, count);
  cudaDeviceSynchronize();
  sim::set("busy=0");
  show(z);
  for (float* each : {x, y, z}) cudaFree(each);
  std::printf("%d\n", sim::count("allocations") <= 2);
}

// No wait comes between the library's kernel and the free.
PROGRAM(overrun_before_free) {
  float* x = upload(ramp<float>(5));
  library::divide(x, 2, bug ? count + 1 : count);
  cudaFree(x);
}

// Another thread may be using the managed memory, which on some GPUs it must not while any kernel runs.
PROGRAM(beside_managed) {
  void* managed = nullptr;
  cudaMallocManaged(&managed, 64);
  float* x = upload(ramp<float>(5));
  show(x);
  cudaFree(x);
  std::printf("%ld launches\n", sim::count("launches"));
}

__global__ void root_in_strides(float* x, int n) {
  for (int i = this_index(); i < n; i += static_cast<int>(blockDim.x)) x[i] = sqrtf(x[i]);
}

// The NaN lies beyond the grid, in a part that another stream has uploaded. An event orders the two.
PROGRAM(after_upload) {
  float* x = upload(ramp<float>(1, 1024));
  const std::vector<float> values = radicands<float>(bug);
  cudaStream_t copies = new_stream();
  cudaStream_t work = new_stream();
  cudaEvent_t uploaded = nullptr;
  cudaEventCreate(&uploaded);
  cudaMemcpyAsync(x + 512, values.data(), bytes_of<float>(count), cudaMemcpyHostToDevice, copies);
  cudaEventRecord(uploaded, copies);
  cudaStreamWaitEvent(work, uploaded);
  root_in_strides<<<1, 32, 0, work>>>(x, 1000);
  cudaDeviceSynchronize();
  show(x, 1024);
}

// It polls for the end of a launch that had half of a buffer, and then leaves with no exit handler.
PROGRAM(polled) {
  float* x = put(upload(ramp<float>(1, 2 * count)), radicands<float>(bug));
  root<<<blocks, threads>>>(x, x, count);
  while (cudaStreamQuery(nullptr) == cudaErrorNotReady) {
  }
  std::puts("ended");
  std::fflush(stdout);
  std::_Exit(0);
}
