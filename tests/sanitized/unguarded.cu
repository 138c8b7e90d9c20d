#include "unguarded.hpp"

#include "hoarding.cuh"

namespace library {

__global__ void divide_each(float* x, float divisor, int n) {
  for (int i = static_cast<int>(threadIdx.x); i < n; i += 64) x[i] /= divisor;
}

void divide(float* x, float divisor, int n) { divide_each<<<1, 64>>>(x, divisor, n); }

__global__ void await_flag(const volatile int* flag) {
  while (blockIdx.x == 0 && *flag == 0) {
  }
}

void occupy(unsigned blocks, std::size_t shared_bytes, const int* flag, cudaStream_t stream) {
  cudaFuncSetAttribute(await_flag, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       static_cast<int>(shared_bytes));
  await_flag<<<blocks, 1, shared_bytes, stream>>>(flag);
}

void hoard(int spared, unsigned multiprocessors, const int* awaited, float* marks, cudaStream_t stream) {
  hoard_but_for(spared, multiprocessors, awaited, marks, stream);
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

void* allocate(std::size_t bytes) {
  void* pointer = nullptr;
  cudaMalloc(&pointer, bytes);
  return pointer;
}

std::size_t free_memory() {
  std::size_t free_bytes = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free_bytes, &total);
  return free_bytes;
}

void release(void* pointer) { cudaFree(pointer); }
void reset() { cudaDeviceReset(); }
void wait() { cudaDeviceSynchronize(); }

}  // namespace library
