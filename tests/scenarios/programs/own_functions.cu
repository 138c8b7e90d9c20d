// Defines a runtime function itself, as a mock or a tracker does, and makes the calls that have the most
// arguments. It is also built as a .cpp file.
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <cstdio>

void fill_from_another_file();

template <class Pointer>
static Pointer at(std::size_t address) {
  return reinterpret_cast<Pointer>(address);
}

static void fill_first() { cudaMemset(nullptr, 1, 4); }

extern "C" cudaError_t cudaMemset(void*, int value, std::size_t) {
  std::printf("own memset %d\n", value);
  return cudaSuccess;
}

int main() {
  fill_first();
  cudaMemset(nullptr, 2, 4);
  fill_from_another_file();
  reinterpret_cast<decltype(&cudaMemset)>(dlsym(RTLD_DEFAULT, "cudaMemset"))(nullptr, 4, 4);
  // The other file's functions accept a height of 1.
  for (const std::size_t height : {std::size_t{1}, std::size_t{6}}) {
    auto* const stream = at<cudaStream_t>(0x90);
    const int statuses[] = {
        cudaMemcpy2D(at<void*>(0x10), 20, at<void*>(0x30), 40, 5, height, cudaMemcpyDeviceToDevice),
        cudaMemcpy2DToArrayAsync(at<cudaArray_t>(0x10), 2, 3, at<void*>(0x40), 50, 7, height,
                                 cudaMemcpyHostToDevice, stream),
        cudaMemset3DAsync({at<void*>(0x10), 20, 3, 4}, -5, {7, height, 8}, stream)};
    for (const int status : statuses) std::printf("status %d\n", status);
  }
}
