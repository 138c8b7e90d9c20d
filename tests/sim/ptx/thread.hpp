// The state that instructions work on.
#pragma once

#include "ptx/grid.hpp"
#include "ptx/polling.hpp"

namespace sim::ptx {

constexpr u32 warp_size = 32;

// Generic addresses of shared and local memory lie in windows that no allocation can have.
constexpr u64 shared_window = u64{2} << 56;
constexpr u64 local_window = u64{3} << 56;

/// A store to global memory, remembered for the faults that act when the kernel ends.
struct global_store {
  u64 address = 0;
  u32 size = 0;
};

/// What the threads of the running block have in common.
struct block {
  kernel& code;
  const grid_launch& launch;
  extent index{};
  std::vector<char> shared{};
  u32 dynamic_shared_offset = 0;
  std::array<region, 4> recent_regions{};
  std::size_t regions_found = 0;
  u64 global_bytes = 0;
  u64 ticks = 0;
  global_store last_store{};
  global_store highest_store{};
  pausing pauses = pausing::never;
  polling_record polling{};
  u64 turns = 0;

  [[nodiscard]] bool must_pause() const {
    return pauses == pausing::when_long || (pauses == pausing::when_waiting && polling.is_waiting());
  }
};

enum class state : std::uint8_t { running, yielded, at_warp_operation, at_barrier, exited };

struct caller {
  const function* code;
  const instruction* resume;
  const call_site* site;
};

struct thread {
  u64* regs = nullptr;
  const instruction* next = nullptr;
  const function* code = nullptr;
  block* group = nullptr;
  state status = state::exited;
  u32 branches_left = 0;  // before others get a turn, so that a spin loop cannot starve its releaser
  u32 rank = 0;           // within the block
  extent index{};
  u32 local_size = 0;
  bool carry = false;
  std::vector<u64> register_stack;
  std::vector<char> local;
  std::vector<caller> callers;

  [[nodiscard]] u64 read(const operand& source) const { return regs[source.reg] + source.offset; }
  void write(const instruction& i, u64 value) { regs[i.out[0]] = value; }
  /// The instruction at which a blocked thread waits.
  [[nodiscard]] const instruction& waiting_at() const { return next[-1]; }
};

/// Gives `callee` a frame, with its registers from `first_register` on, and continues there.
void enter_function(thread& t, const function& callee, std::size_t first_register);

/// The host address behind an access. Throws cuda_error if it is misaligned or outside any allocation.
char* locate(thread& t, space where, u64 address, u32 size);
char* locate_global(block& group, u64 address, u32 size);

/// Completes the operations of a warp whose lanes have all arrived. False if there was none.
bool complete_warp_operations(thread* lanes, u32 count);

/// Releases the threads at a barrier if all that live have arrived. False if they have not.
bool complete_barrier(thread* threads, u32 count);

/// Finishes a setp or a set: combines `truth` with the third source and writes the destinations.
void write_comparison(thread& t, const instruction& i, bool truth);

class statement;
/// Reads the part of a setp or a set that does not depend on the type compared.
bool emit_comparison(statement& s, handler run, int relation);

}  // namespace sim::ptx
