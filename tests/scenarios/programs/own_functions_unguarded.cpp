// The file beside own_functions.cu that is not guarded. Its runtime functions print what reaches them.
#include <cuda_runtime_api.h>

#include <cstdio>

void fill_from_another_file() { cudaMemset(nullptr, 3, 4); }

static cudaError_t status_for(std::size_t height) {
  return height == 1 ? cudaSuccess : cudaErrorInvalidValue;
}

extern "C" {

cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  std::printf("%p %zu %p %zu %zu %zu %d\n", to, to_pitch, from, from_pitch, width, height, kind);
  return status_for(height);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, std::size_t x, std::size_t y, const void* from,
                                     std::size_t pitch, std::size_t width, std::size_t height,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
  std::printf("%p %zu %zu %p %zu %zu %zu %d %p\n", static_cast<void*>(to), x, y, from, pitch, width, height,
              kind, static_cast<void*>(stream));
  return status_for(height);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent size, cudaStream_t stream) {
  // Printing a double needs an aligned stack.
  std::printf("%p %zu %zu %zu %g %zu %zu %zu %p\n", to.ptr, to.pitch, to.xsize, to.ysize,
              static_cast<double>(value), size.width, size.height, size.depth, static_cast<void*>(stream));
  return status_for(size.height);
}
}
