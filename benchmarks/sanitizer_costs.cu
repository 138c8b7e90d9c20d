// What a launch costs on the simulated GPU, built with <cuguard/sanitize.hpp> or without. It prints one row.
#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <vector>

#include "../tests/sim/control.hpp"

__global__ void add(const float* a, const float* b, float* sum) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  sum[i] = a[i] + b[i];
}

namespace {

constexpr unsigned threads = 256;
constexpr unsigned elements = 1U << 18;

float* zeros(std::size_t count) {
  float* buffer = nullptr;
  if (cudaMalloc(&buffer, count * sizeof(float)) != cudaSuccess) std::abort();
  if (cudaMemset(buffer, 0, count * sizeof(float)) != cudaSuccess) std::abort();
  return buffer;
}

/// The simulator's clock advances by a kernel's traffic over the bandwidth, here one byte in a millisecond.
void print_gpu_work() {
  const float* a = zeros(elements);
  const float* b = zeros(elements);
  float* sum = zeros(elements);
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  sim::set("device-bandwidth=0.000001");
  cudaDeviceSynchronize();
  const long before = sim::count("launches");
  cudaEventRecord(start);
  add<<<elements / threads, threads>>>(a, b, sum);
  cudaEventRecord(end);
  cudaDeviceSynchronize();
  float bytes = 0;
  cudaEventElapsedTime(&bytes, start, end);
  std::printf(" %ld | %.0f |", sim::count("launches") - before, static_cast<double>(bytes));
}

/// The least of several rounds, in microseconds of CPU time, with the simulated runtime's share.
double launch_time(const std::vector<float*>& buffers) {
  constexpr std::size_t launches = 5000;
  double least = 1e9;
  for (int round = 0; round < 9; ++round) {
    const std::clock_t start = std::clock();
    for (std::size_t i = 0; i < launches; ++i) {
      const auto pick = [&](std::size_t argument) {
        return buffers[(i % 3 * 3 + argument) * (buffers.size() / 9)];
      };
      add<<<1, 1>>>(pick(0), pick(1), pick(2));
    }
    least = std::min(least, static_cast<double>(std::clock() - start) * 1e6 / CLOCKS_PER_SEC / launches);
  }
  return least;
}

void print_host_times() {
  std::vector<float*> buffers;
  for (const std::size_t live : {std::size_t{10}, std::size_t{100'000}}) {
    while (buffers.size() < live) buffers.push_back(zeros(1));
    std::printf(" %.2f |", launch_time(buffers));
  }
}

/// Each launch has a new pointer into the buffer.
void print_heap_growth() {
  float* buffer = zeros(elements);
  const auto heap = [] { return static_cast<long>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  const long start = heap();
  unsigned launches = 0;
  for (const unsigned total : {20'000U, 200'000U}) {
    long most = 0;
    for (; launches < total; ++launches) {
      add<<<1, 1>>>(buffer, buffer, buffer + launches);
      most = std::max(most, heap() - start);
    }
    std::printf(" %ld |", most / 1024);
  }
}

}  // namespace

int main() {
  print_gpu_work();
  sim::set("fault=discard-launches");
  print_heap_growth();
  print_host_times();
  std::puts("");
}
