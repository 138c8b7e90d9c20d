// Runs a kernel over a grid. This is all that the driver sees of the interpreter's execution.
#pragma once

#include <memory>

#include "ptx/kernel.hpp"

namespace sim::ptx {

using extent = std::array<u32, 3>;

/// An allocation, as a kernel sees it.
struct region {
  u64 address = 0;
  u64 size = 0;
  char* storage = nullptr;
};

enum class store_fault : std::uint8_t { none, zero, nan, flip_bit, overrun };

enum class run_order : std::uint8_t { forward, reversed, shuffled };

/// When a kernel stops before its end: if a block waits for a flag, or as soon as one has gone on for long.
enum class pausing : std::uint8_t { never, when_waiting, when_long };

struct grid_launch {
  extent grid{};
  extent block{};
  extent cluster{1, 1, 1};
  u32 dynamic_shared = 0;
  std::vector<char> parameters;  // laid out as the start of the kernel's frame
  store_fault fault = store_fault::none;
  bool watchdog = false;
  run_order order = run_order::forward;  // of the blocks, and of the warps within each
  /// The allocation that holds an address, or an empty region.
  std::function<region(u64)> find_region;
};

/// One run of a kernel, which can stop and go on. Each block finds in shared memory what the kernel before
/// left there, and the last leaves its own.
class grid_run {
 public:
  grid_run(kernel& code, const grid_launch& launch, std::vector<char>& shared_memory, u64 seed);
  ~grid_run();
  grid_run(const grid_run&) = delete;
  grid_run& operator=(const grid_run&) = delete;

  /// False if it has paused. Throws cuda_error if the kernel faults.
  bool proceed(pausing pauses);
  /// Of global memory, read and written.
  [[nodiscard]] u64 bytes() const;

 private:
  struct progress;
  std::unique_ptr<progress> progress_;
};

}  // namespace sim::ptx
