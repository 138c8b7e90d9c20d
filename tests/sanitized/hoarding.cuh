// A kernel that waits with nearly all of the GPU's registers, for a guarded file and an unguarded one.
#pragma once

#include <climits>

static __global__ void hoard_registers(const volatile int* awaited, volatile float* marks) {
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  float kept[26];
#pragma unroll
  for (float& each : kept) each = marks[0];
  while (*awaited == 0) {
  }
#pragma unroll
  for (const float each : kept) marks[1] = each;
}

template <class Kernel>
static int registers_of_a_warp(Kernel kernel) {
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, kernel);
  return (attributes.numRegs + 7) / 8 * 256;
}

/// Launches it in the shape that leaves the fewest registers in which a warp that needs `spared` can still
/// run.
static void hoard_but_for(int spared, unsigned multiprocessors, const int* awaited, float* marks,
                          cudaStream_t stream) {
  int least = INT_MAX;
  unsigned grid = 1;
  unsigned block = 1;
  for (int warps = 2; warps <= 32; ++warps) {
    int resident = 0;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, hoard_registers, 32 * warps, 0);
    const int left = 65536 - resident * warps * registers_of_a_warp(hoard_registers);
    if (resident * warps >= 64 || left < 4 * spared || left >= least) continue;
    least = left;
    grid = static_cast<unsigned>(resident) * multiprocessors;
    block = static_cast<unsigned>(32 * warps);
  }
  hoard_registers<<<grid, block, 0, stream>>>(awaited, marks);
}
