#include "driver/launch.hpp"

#include <climits>

#include "driver/side_by_side.hpp"

namespace sim::driver {
namespace {

constexpr double launch_seconds = 2e-6;

std::uint64_t volume(const ptx::extent& size) { return std::uint64_t{size[0]} * size[1] * size[2]; }

int registers_of(const loaded_kernel& kernel) {
  const int chosen = the_machine().config.registers;
  return chosen != 0 ? chosen : kernel.compiled_registers;
}

/// Registers go to whole warps, eight a thread at a time, from four separate files.
int registers_per_warp(const loaded_kernel& kernel) {
  return (std::max(registers_of(kernel), 1) + 7) / 8 * 8 * 32;
}
int warps_that_registers_allow(const loaded_kernel& kernel) {
  return registers_per_block / 4 / registers_per_warp(kernel) * 4;
}

resources block_resources(const context& in, const loaded_kernel& kernel, int threads,
                          std::size_t dynamic_shared) {
  const int warps = (threads + 31) / 32;
  const auto shared = static_cast<int>(round_up(kernel.code->static_shared_size() + dynamic_shared, 128));
  return {1, warps, warps * registers_per_warp(kernel), shared + in.gpu.model.reserved_shared()};
}

void check_shape(const launch_request& request) {
  const auto within = [](const ptx::extent& size, const ptx::extent& limit) {
    return volume(size) != 0 && size[0] <= limit[0] && size[1] <= limit[1] && size[2] <= limit[2];
  };
  require(within(request.grid, {INT_MAX, 65535, 65535}) && within(request.block, {1024, 1024, 64}) &&
              volume(request.block) <= 1024,
          the_machine().config.bad_config);
}

ptx::extent checked_cluster(const context& in, const loaded_kernel& kernel, const launch_request& request) {
  const ptx::extent& compiled = kernel.code->source().cluster;
  const ptx::extent& cluster = request.cluster == ptx::extent{} ? compiled : request.cluster;
  if (cluster == ptx::extent{}) return {1, 1, 1};
  const std::uint64_t largest = in.gpu.model.capability < 90 ? 1 : kernel.large_clusters ? 16 : 8;
  require(volume(cluster) != 0 && volume(cluster) <= largest, cudaErrorInvalidClusterSize);
  require(compiled == ptx::extent{} || compiled == cluster, cudaErrorInvalidClusterSize);
  for (std::size_t axis = 0; axis < 3; ++axis)
    require(request.grid[axis] % cluster[axis] == 0, cudaErrorInvalidClusterSize);
  return cluster;
}

void check_resources(const context& in, const loaded_kernel& kernel, const launch_request& request) {
  const auto threads = static_cast<int>(volume(request.block));
  const auto bound = static_cast<int>(kernel.code->source().max_threads);
  require(bound == 0 || threads <= bound);
  require(threads <= 32 * warps_that_registers_allow(kernel), cudaErrorLaunchOutOfResources);
  require(request.dynamic_shared <= static_cast<std::size_t>(kernel.dynamic_shared_limit));
  if (!request.cooperative) return;
  require(in.gpu.attribute(cudaDevAttrCooperativeLaunch) != 0, cudaErrorNotSupported);
  const int resident =
      resident_blocks(in, kernel, threads, request.dynamic_shared) * in.gpu.model.multiprocessors;
  require(volume(request.grid) <= static_cast<std::uint64_t>(resident), cudaErrorCooperativeLaunchTooLarge);
}

fault fault_for(const symbol& kernel) {
  const settings& config = the_machine().config;
  return std::strstr(kernel.name, config.only.c_str()) != nullptr ? config.injected : fault::none;
}

ptx::store_fault store_fault_of(fault injected) {
  switch (injected) {
    case fault::zero_stores:
      return ptx::store_fault::zero;
    case fault::nan_stores:
      return ptx::store_fault::nan;
    case fault::flip_bit:
      return ptx::store_fault::flip_bit;
    case fault::overrun:
      return ptx::store_fault::overrun;
    default:
      return ptx::store_fault::none;
  }
}

ptx::pausing when_to_pause() {
  if (runs_side_by_side()) return ptx::pausing::when_long;
  return may_pause() ? ptx::pausing::when_waiting : ptx::pausing::never;
}

std::vector<char> pack_arguments(const ptx::function& entry, void** arguments) {
  std::vector<char> packed;
  for (const ptx::slot& parameter : entry.parameters) {
    require(arguments != nullptr);
    packed.resize(parameter.offset + parameter.size);
    std::memcpy(packed.data() + parameter.offset, *arguments++, parameter.size);
  }
  return packed;
}

ptx::region region_seen_by(const device& gpu, std::uint64_t address) {
  const allocation* found = find_allocation(address);
  if (found == nullptr) return {};
  const device* home = &found->owner.gpu;
  const bool reachable =
      home == &gpu || found->host_can_access() || the_machine().peer_links.count({&gpu, home}) != 0;
  return reachable ? ptx::region{found->address, found->size, found->storage} : ptx::region{};
}

}  // namespace

void launch(const symbol& kernel, const launch_request& request, void** arguments) {
  machine& m = the_machine();
  context& in = current_context();
  const std::shared_ptr<loaded_kernel>& loaded = load_kernel(in, kernel);
  stream& on = find_stream(request.stream);
  ptx::grid_launch grid;
  try {
    check_shape(request);
    require(on.owner == &in, cudaErrorInvalidResourceHandle);
    check_resources(in, *loaded, request);
    grid.cluster = checked_cluster(in, *loaded, request);
  } catch (const cuda_error& refusal) {
    if (on.recording && m.config.refusal_ends_capture) spoil(*on.recording, refusal.code);
    throw;
  }

  const fault injected = fault_for(kernel);
  if (injected == fault::discard_launches) return;
  if (injected == fault::no_op_launch) return enqueue(on, [] { return launch_seconds; });

  const device* gpu = &in.gpu;
  grid.grid = request.grid;
  grid.block = request.block;
  grid.dynamic_shared = static_cast<std::uint32_t>(request.dynamic_shared);
  grid.parameters = pack_arguments(loaded->code->entry(), arguments);
  grid.fault = store_fault_of(injected);
  grid.watchdog = m.config.watchdog;
  grid.order = m.config.order;
  grid.find_region = [gpu](std::uint64_t address) { return region_seen_by(*gpu, address); };
  auto run = [loaded, gpu, grid = std::move(grid), unfinished = std::shared_ptr<ptx::grid_run>()]() mutable {
    std::shared_ptr<ptx::grid_run> now = std::move(unfinished);
    if (!now) {
      const auto seed = static_cast<std::uint64_t>(++the_machine().launches);
      now = std::make_shared<ptx::grid_run>(*loaded->code, grid, gpu->primary->shared_memory, seed);
    }
    if (now->proceed(when_to_pause()))
      return launch_seconds + static_cast<double>(now->bytes()) / gpu->bytes_per_second();
    unfinished = std::move(now);
    throw has_paused{};
  };
  const auto threads = static_cast<int>(volume(request.block));
  enqueue(on, std::move(run), {},
          {volume(request.grid), block_resources(in, *loaded, threads, request.dynamic_shared)});
  if (m.launch_blocking && !on.recording) wait_for(on.end());
}

cudaFuncAttributes attributes_of(const context& in, const loaded_kernel& kernel) {
  const ptx::function_source& source = kernel.code->source();
  const int cubin = kernel.origin->cubin_architecture;
  const int bound = source.max_threads != 0 ? static_cast<int>(source.max_threads) : 1024;
  cudaFuncAttributes result{};
  result.sharedSizeBytes = kernel.code->static_shared_size();
  result.localSizeBytes = kernel.code->entry().local_size;
  result.maxThreadsPerBlock = std::min(bound, 32 * warps_that_registers_allow(kernel));
  result.numRegs = registers_of(kernel);
  result.binaryVersion = cubin != 0 ? cubin : in.gpu.model.capability;
  result.ptxVersion = std::min(kernel.code->code().target(source.unit), result.binaryVersion);
  result.maxDynamicSharedSizeBytes = kernel.dynamic_shared_limit;
  result.preferredShmemCarveout = kernel.carveout;
  result.requiredClusterWidth = static_cast<int>(source.cluster[0]);
  result.requiredClusterHeight = static_cast<int>(source.cluster[1]);
  result.requiredClusterDepth = static_cast<int>(source.cluster[2]);
  result.nonPortableClusterSizeAllowed = kernel.large_clusters;
  return result;
}

int resident_blocks(const context& in, const loaded_kernel& kernel, int threads, std::size_t dynamic_shared) {
  require(threads > 0);
  if (threads > 1024 || dynamic_shared > static_cast<std::size_t>(kernel.dynamic_shared_limit)) return 0;
  const gpu_model& model = in.gpu.model;
  const resources block = block_resources(in, kernel, threads, dynamic_shared);
  return std::min({model.resident_blocks, model.resident_threads / 32 / block.warps,
                   warps_that_registers_allow(kernel) / block.warps,
                   model.shared_kib * 1024 / std::max(block.shared, 1)});
}

}  // namespace sim::driver
