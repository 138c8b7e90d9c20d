// A file that is built without cuguard, as cuBLAS is.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace library {

/// x[i] = x[i] / divisor, in the default stream.
void divide(float* x, float divisor, int n);
/// Launches blocks, of which the first waits until `flag` is set.
void occupy(unsigned blocks, std::size_t shared_bytes, const int* flag, cudaStream_t stream);
void hoard(int spared, unsigned multiprocessors, const int* awaited, float* marks, cudaStream_t stream);
cudaStream_t new_stream();
void* allocate(std::size_t bytes);
void release(void* pointer);
std::size_t free_memory();
void reset();
void wait();

}  // namespace library
