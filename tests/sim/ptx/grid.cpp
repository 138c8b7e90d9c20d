#include "ptx/grid.hpp"

#include <algorithm>
#include <cfenv>
#include <numeric>
#include <random>

#include "ptx/thread.hpp"
#include "support.hpp"

namespace sim::ptx {
namespace {

constexpr u32 branches_per_turn = 4096;
constexpr u64 watchdog_turns = 4096;

/// Shared memory starts undefined, and zeros would hide a kernel that relies on it.
constexpr char shared_garbage = 0x5b;

/// Kernels round to nearest whatever the host program has set, and leave its exception flags alone.
class default_float_environment {
 public:
  default_float_environment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~default_float_environment() { std::fesetenv(&saved_); }
  default_float_environment(const default_float_environment&) = delete;
  default_float_environment& operator=(const default_float_environment&) = delete;

 private:
  std::fenv_t saved_{};
};

void start_thread(thread& t, block& group, u32 rank, const extent& index) {
  t.group = &group;
  t.rank = rank;
  t.index = index;
  t.status = state::running;
  t.local_size = 0;
  t.callers.clear();
  enter_function(t, group.code.entry(), 0);
  std::copy(group.launch.parameters.begin(), group.launch.parameters.end(), t.local.begin());
}

void run_until_blocked(thread& t) {
  t.branches_left = branches_per_turn;
  while (t.status == state::running) {
    const instruction& i = *t.next++;
    if ((t.regs[i.guard] != 0) == i.guard_value) i.run(t, i);
  }
}

std::vector<u64> sequence_of(u64 count, run_order order, std::minstd_rand& random) {
  std::vector<u64> sequence(count);
  std::iota(sequence.begin(), sequence.end(), 0);
  if (order == run_order::reversed) std::reverse(sequence.begin(), sequence.end());
  if (order == run_order::shuffled) std::shuffle(sequence.begin(), sequence.end(), random);
  return sequence;
}

/// False if it has paused.
bool run_block(block& group, thread* threads, u32 count, const std::vector<u64>& warps) {
  for (;;) {
    bool any_yielded = false;
    for (const u64 warp : warps) {
      const u32 first = static_cast<u32>(warp) * warp_size;
      const u32 lanes = std::min(warp_size, count - first);
      do {
        for (u32 lane = 0; lane < lanes; ++lane) run_until_blocked(threads[first + lane]);
      } while (complete_warp_operations(threads + first, lanes));
    }
    bool any_alive = false;
    for (u32 rank = 0; rank < count; ++rank) {
      thread& t = threads[rank];
      any_alive = any_alive || t.status != state::exited;
      any_yielded = any_yielded || t.status == state::yielded;
      if (t.status == state::yielded) t.status = state::running;
    }
    if (!any_alive) return true;
    if (any_yielded && group.must_pause()) return false;
    require(!group.launch.watchdog || group.turns++ < watchdog_turns, cudaErrorLaunchTimeout);
    if (!any_yielded && !complete_barrier(threads, count)) {
      die("the threads of " + std::string(group.code.source().name) + " wait for each other for ever");
    }
  }
}

u64 volume_of(const extent& size) { return u64{size[0]} * size[1] * size[2]; }

extent index_at(u64 rank, const extent& size) {
  return {static_cast<u32>(rank % size[0]), static_cast<u32>(rank / size[0] % size[1]),
          static_cast<u32>(rank / size[0] / size[1])};
}

/// These act last, so that no later store of the same launch can undo them.
void apply_final_faults(block& group) {
  if (group.last_store.size == 0) return;
  if (group.launch.fault == store_fault::flip_bit) *locate_global(group, group.last_store.address, 1) ^= 1;
  if (group.launch.fault == store_fault::overrun) {
    const auto [address, size] = group.highest_store;
    std::memcpy(locate_global(group, address + size, size), locate_global(group, address, size), size);
  }
}

/// Kept between launches for their stacks. The driver's lock admits one caller at a time.
std::vector<thread>& spare_threads() {
  static auto& threads = *new std::vector<thread>;
  return threads;
}

}  // namespace

struct grid_run::progress {
  block group;
  std::vector<char>& shared_memory;
  std::minstd_rand random;
  u32 shared = 0;
  std::vector<extent> indices{};
  std::vector<thread> threads{};
  std::vector<u64> blocks{};
  std::size_t finished = 0;
  std::vector<u64> warps{};  // empty between blocks

  void start_block() {
    const auto count = static_cast<u32>(indices.size());
    group.index = index_at(blocks[finished], group.launch.grid);
    group.polling = {};
    group.turns = 0;
    group.shared.assign(shared_memory.begin(), shared_memory.begin() + shared);
    for (u32 rank = 0; rank < count; ++rank) start_thread(threads[rank], group, rank, indices[rank]);
    warps = sequence_of((count + warp_size - 1) / warp_size, group.launch.order, random);
  }
};

grid_run::grid_run(kernel& code, const grid_launch& launch, std::vector<char>& shared_memory, u64 seed)
    : progress_(new progress{
          {code, launch}, shared_memory, std::minstd_rand(static_cast<u32>(seed * 0x9E3779B9))}) {
  progress& at = *progress_;
  const u32 static_shared = code.static_shared_size();
  at.group.dynamic_shared_offset = static_cast<u32>(round_up(static_shared, 16));
  at.shared =
      launch.dynamic_shared == 0 ? static_shared : at.group.dynamic_shared_offset + launch.dynamic_shared;
  if (shared_memory.size() < at.shared) shared_memory.resize(at.shared, shared_garbage);
  for (u64 rank = 0; rank < volume_of(launch.block); ++rank)
    at.indices.push_back(index_at(rank, launch.block));
  at.threads.swap(spare_threads());
  at.threads.resize(1024);
  at.blocks = sequence_of(volume_of(launch.grid), launch.order, at.random);
}

grid_run::~grid_run() { progress_->threads.swap(spare_threads()); }

bool grid_run::proceed(pausing pauses) {
  const default_float_environment environment;
  progress& at = *progress_;
  at.group.pauses = pauses;
  at.group.polling.allow_another_look();
  at.group.recent_regions = {};  // they may have been freed during a pause
  for (; at.finished < at.blocks.size(); ++at.finished) {
    if (at.warps.empty()) at.start_block();
    if (!run_block(at.group, at.threads.data(), static_cast<u32>(at.indices.size()), at.warps)) return false;
    at.warps.clear();
  }
  std::copy(at.group.shared.begin(), at.group.shared.end(), at.shared_memory.begin());
  apply_final_faults(at.group);
  return true;
}

u64 grid_run::bytes() const { return progress_->group.global_bytes; }

}  // namespace sim::ptx
