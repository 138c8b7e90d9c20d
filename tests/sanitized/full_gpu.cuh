// Programs that need all of the GPU's memory, or count it.
#pragma once

#include "common.cuh"

inline std::size_t free_memory() {
  std::size_t free_bytes = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free_bytes, &total);
  return free_bytes;
}

PROGRAM(leak_check) {
  const std::size_t before = free_memory();
  float* x = fresh<float>();
  const std::size_t used = before - free_memory();
  cudaFree(x);
  std::printf("%zu free, %zu used, %zu leaked\n", before, used, before - free_memory());
}

// It shares out the memory that is said to be free, and renews each share, with an error pending.
PROGRAM(shares_of_memory) {
  const std::size_t bytes = free_memory() / 4;
  void* shares[4] = {};
  cudaSetDevice(99);
  for (int i = 0; i < 8; ++i) {
    cudaFree(shares[i % 4]);
    std::printf("%d\n", cudaMalloc(&shares[i % 4], bytes));
  }
}

/// Four buffers fill the GPU to its last byte, and `allocate` makes the last of them, again and again.
template <class Allocate, class Release>
void fit_exactly(bool bug, Allocate allocate, Release release) {
  const std::size_t bytes = library::free_memory() / 4;
  void* share = nullptr;
  for (int i = 0; i < 3; ++i) std::printf("%d\n", cudaMalloc(&share, bytes));
  for (int round = 0; round < 5; ++round) {
    std::printf("%d\n", allocate(&share, bytes));
    std::printf("%zu free\n", free_memory());
    float* last = reinterpret_cast<float*>(static_cast<char*>(share) + bytes) - count;
    set_all<<<blocks, threads>>>(last, 2.0F, bug ? count + 1 : count);
    show(last);
    void* too_much = nullptr;
    std::printf("%d\n", cudaMalloc(&too_much, bytes));
    cudaGetLastError();
    std::printf("%d\n", release(share));
    cudaDeviceSynchronize();
  }
}

PROGRAM(exact_fit) {
  fit_exactly(
      bug, [](void** made, std::size_t bytes) { return cudaMalloc(made, bytes); }, cudaFree);
}

PROGRAM(exact_fit_in_rows) {
  const auto allocate = [](void** made, std::size_t bytes) {
    std::size_t pitch = 0;
    const cudaError_t status = cudaMallocPitch(made, &pitch, 4096, bytes / 4096);
    std::printf("pitch %zu\n", pitch);
    return status;
  };
  fit_exactly(bug, allocate, cudaFree);
}

PROGRAM(exact_fit_in_pool) {
  fit_exactly(
      bug, [](void** made, std::size_t bytes) { return cudaMallocAsync(made, bytes, nullptr); },
      [](void* made) { return cudaFreeAsync(made, nullptr); });
}

// It takes pieces until there is none left.
PROGRAM(until_full) {
  constexpr std::size_t piece_bytes = 64UL << 10;
  std::size_t pieces = 0;
  for (void* piece = nullptr; cudaMalloc(&piece, piece_bytes) == cudaSuccess;) ++pieces;
  std::printf("%zu\n", pieces);
}
