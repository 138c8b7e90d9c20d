// What a test can choose about the simulated machine. docs/development/simulator.md describes each setting.
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <string_view>
#include <vector>

#include "ptx/grid.hpp"

namespace sim::driver {

enum class fault {
  none,
  no_op_launch,
  zero_stores,  // atomics too
  nan_stores,   // misses a store that the compiler made a bit copy or an integer constant
  flip_bit,
  overrun,     // gives 700 if that leaves the allocation
  broken_h2d,  // at least one byte is wrong
  broken_d2h,
  broken_d2d,
  dropped_h2d,
  dropped_d2h,
  dropped_d2d,
  vanishing_peer,
  discard_launches
};

struct settings {
  std::vector<int> gpus{80};  // compute capabilities, times ten
  int driver = CUDART_VERSION;
  std::string name;
  std::string pci;
  // Where hardware is known or reported to differ, the default is what an H100 with driver 580 answers.
  cudaError_t bad_config = CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
  cudaError_t no_image = cudaErrorNoKernelImageForDevice;
  cudaError_t unknown_kernel = cudaErrorInvalidResourceHandle;
  bool fault_is_returned_once = true;
  bool queries_survive_fault = true;
  bool reset_recovers = false;
  bool refusal_ends_capture = true;
  cudaError_t init_error = cudaSuccess;
  cudaComputeMode compute_mode = cudaComputeModeDefault;
  int l2_kib = 512;
  double host_bandwidth = 24;

  // Zero stands for the kernel's or the card's own figure.
  int registers = 0;
  int memory_mib = 0;
  double device_bandwidth = 0;  // a copy within a device moves twice its size

  ptx::run_order order = ptx::run_order::forward;
  bool recycles_memory = true;
  bool jit = true;
  bool watchdog = false;
  bool peers = true;
  bool reuses_addresses = false;
  bool is_busy = false;
  bool is_concurrent = false;
  bool is_in_order = false;  // implies the above
  bool memory_pools = true;
  bool managed = true;
  bool concurrent_managed = true;
  bool cooperative = true;

  // Reading the last error is no call. cudaGetErrorName and cudaGetErrorString count, but cannot fail.
  int calls_until_failure = 0;
  cudaError_t call_failure = cudaSuccess;
  fault injected = fault::none;
  std::string only;

  /// Reads space-separated `key=value` pairs, and dies on one that it does not know.
  void apply(std::string_view text);
};

std::vector<std::string> split(std::string_view text, char separator);

/// "8.6" gives 86.
int parse_capability(const std::string& text);

/// True if the environment variable reads as the number 1.
bool environment_flag(const char* name);

}  // namespace sim::driver
