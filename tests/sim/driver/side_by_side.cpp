#include "driver/side_by_side.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <numeric>
#include <thread>
#include <utility>

#include "driver/machine.hpp"

namespace sim::driver {
namespace {

int hardware_queue_of(const stream& s) {
  const char* const chosen = std::getenv("CUDA_DEVICE_MAX_CONNECTIONS");
  return s.serial % (chosen != nullptr ? std::max(std::atoi(chosen), 1) : 8);
}

/// A hardware queue issues its work in order, whichever stream that came from. A kernel waits there for what
/// it depends on, but not for room.
bool is_first_in_its_queue(const stream& own) {
  const auto precedes = [&](const operation& each) {
    return each.number < own.queue.front().number && each.issued == 0;
  };
  return std::none_of(own.owner->streams.begin(), own.owner->streams.end(), [&](const auto& other) {
    return hardware_queue_of(*other) == hardware_queue_of(own) &&
           std::any_of(other->queue.begin(), other->queue.end(), precedes);
  });
}

/// Under in-order=1, no kernel starts while one that was issued before it has found no room.
bool is_held_up(const context& in, const operation& own) {
  if (!the_machine().config.is_in_order || own.needs.blocks == 0) return false;
  return std::any_of(in.streams.begin(), in.streams.end(), [&](const auto& other) {
    if (other->queue.empty()) return false;
    const operation& ahead = other->queue.front();
    return ahead.issued != 0 && ahead.issued < own.issued && ahead.resident.empty();
  });
}

int blocks_that_fit(const context& in, std::size_t multiprocessor, const resources& block) {
  const gpu_model& model = in.gpu.model;
  resources left{model.resident_blocks, model.resident_threads / 32, registers_per_block,
                 model.shared_kib * 1024};
  for (const auto& each : in.streams) {
    if (each->queue.empty() || each->queue.front().resident.empty()) continue;
    const int count = each->queue.front().resident[multiprocessor];
    const resources& taken = each->queue.front().needs.of_one;
    left = {left.blocks - count, left.warps - count * taken.warps, left.registers - count * taken.registers,
            left.shared - count * taken.shared};
  }
  // A warp's registers come from one quarter of the multiprocessor, and the quarters fill evenly.
  const int warps_by_registers = left.registers / 4 / (block.registers / block.warps) * 4;
  return std::min({left.blocks, left.warps / block.warps, warps_by_registers / block.warps,
                   left.shared / std::max(block.shared, 1)});
}

/// Deals the blocks out in turn, as far as there is room.
std::vector<int> place_blocks(const context& in, const footprint& needs) {
  std::vector<int> placed(static_cast<std::size_t>(in.gpu.model.multiprocessors));
  std::uint64_t left = needs.blocks;
  for (int round = 0; round < in.gpu.model.resident_blocks; ++round) {
    for (std::size_t i = 0; i < placed.size() && left > 0; ++i) {
      if (placed[i] == blocks_that_fit(in, i, needs.of_one)) continue;
      ++placed[i];
      --left;
    }
  }
  return placed;
}

/// Whether the stream's next operation has been issued, has started or has ended.
bool advance(stream& s) {
  operation& next = s.queue.front();
  const bool starts = next.resident.empty();
  if (starts) {
    if (std::any_of(next.after.begin(), next.after.end(), is_pending) || !is_first_in_its_queue(s))
      return false;
    const bool issues = next.issued == 0;
    if (issues) next.issued = ++the_machine().issued_operations;
    if (is_held_up(*s.owner, next)) return issues;
    std::vector<int> placed = place_blocks(*s.owner, next.needs);
    if (next.needs.blocks != 0 && std::accumulate(placed.begin(), placed.end(), 0) == 0) return issues;
    next.resident = std::move(placed);
  }
  try {
    if (s.owner->sticky == cudaSuccess) s.clock = std::max(s.clock, next.submitted) + next.run();
  } catch (const has_paused& pause) {
    next.is_on_host = pause.is_on_host;
    return starts;
  } catch (const cuda_error& kernel_fault) {
    s.owner->sticky = kernel_fault.code;
  }
  s.queue.pop_front();
  ++s.completed;
  return true;
}

bool advance_each_stream() {
  bool has_changed = false;
  for (const device& gpu : the_machine().devices) {
    if (!gpu.primary) continue;
    for (const auto& each : gpu.primary->streams)
      has_changed = (!each->queue.empty() && advance(*each)) || has_changed;
  }
  return has_changed;
}

bool has_blocked_host_function(const device& gpu) {
  if (!gpu.primary) return false;
  return std::any_of(gpu.primary->streams.begin(), gpu.primary->streams.end(),
                     [](const auto& each) { return !each->queue.empty() && each->queue.front().is_on_host; });
}

}  // namespace

bool runs_side_by_side() { return the_machine().config.is_concurrent || the_machine().config.is_in_order; }

void advance_side_by_side() {
  while (advance_each_stream()) {
  }
}

void finish_side_by_side(const position& end) {
  constexpr int patience = 1000;
  const std::deque<device>& gpus = the_machine().devices;
  for (int idle = 0; is_pending(end); idle = advance_each_stream() ? 0 : idle + 1) {
    // A host function may return at any time, or set the flag that a kernel waits for.
    if (std::any_of(gpus.begin(), gpus.end(), has_blocked_host_function)) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      idle = 0;
    }
    if (idle == patience) die("deadlock: the host waits for work that can never end");
  }
}

}  // namespace sim::driver
