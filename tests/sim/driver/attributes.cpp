// What a device says about itself. None of it needs a context.
#include <climits>

#include "driver/machine.hpp"

namespace sim::driver {
namespace {

/// Domain, bus and slot. Each further card lies on the next bus.
std::array<int, 3> pci_address(const device& gpu) {
  std::array<int, 3> parts{0, 0x3b, 0};
  const char* text = the_machine().config.pci.c_str();
  for (std::size_t at = 0; at < parts.size() && *text != '\0'; ++at) {
    char* end = nullptr;
    parts[at] = static_cast<int>(std::strtol(text, &end, 16));
    if (*end != (at < 2 ? ':' : '.')) die("expected a bus id such as pci=0000:3b:00.0");
    text = end + 1;
  }
  parts[1] += gpu.slot;
  return parts;
}

}  // namespace

std::string device::name() const {
  const std::string& chosen = the_machine().config.name;
  return chosen.empty() ? std::string(model.name) + " (simulated)" : chosen;
}

std::string device::pci_bus_id() const {
  const auto [domain, bus, card] = pci_address(*this);
  char text[40];
  std::snprintf(text, sizeof text, "%04X:%02X:%02X.0", domain, bus, card);
  return text;
}

std::size_t device::total_memory() const {
  const int chosen = the_machine().config.memory_mib;
  return static_cast<std::size_t>(chosen != 0 ? chosen : model.memory_mib) << 20;
}

double device::bytes_per_second() const {
  const double chosen = the_machine().config.device_bandwidth;
  const double promised = 2 * model.memory_clock_mhz * 1e6 * model.bus_width / 8;
  return chosen != 0 ? chosen * 1e9 : 0.8 * promised;
}

int device::attribute(cudaDeviceAttr which) const {
  const settings& config = the_machine().config;
  switch (which) {
    case cudaDevAttrComputeCapabilityMajor:
      return model.capability / 10;
    case cudaDevAttrComputeCapabilityMinor:
      return model.capability % 10;
    case cudaDevAttrMaxThreadsPerBlock:
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
      return 1024;
    case cudaDevAttrMaxBlockDimZ:
      return 64;
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxPitch:
      return INT_MAX;
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ:
      return 65535;
    case cudaDevAttrWarpSize:
      return 32;
    case cudaDevAttrTotalConstantMemory:
      return 65536;
    case cudaDevAttrTextureAlignment:
      return 512;
    case cudaDevAttrMaxSharedMemoryPerBlock:
      return default_shared_limit;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      return model.shared_opt_in_kib * 1024;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
      return model.shared_kib * 1024;
    case cudaDevAttrReservedSharedMemoryPerBlock:
      return model.reserved_shared();
    case cudaDevAttrMaxRegistersPerBlock:
    case cudaDevAttrMaxRegistersPerMultiprocessor:
      return registers_per_block;
    case cudaDevAttrMultiProcessorCount:
      return model.multiprocessors;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
      return model.resident_threads;
    case cudaDevAttrMaxBlocksPerMultiprocessor:
      return model.resident_blocks;
    case cudaDevAttrClockRate:
      return model.clock_mhz * 1000;
    case cudaDevAttrMemoryClockRate:
      return model.memory_clock_mhz * 1000;
    case cudaDevAttrGlobalMemoryBusWidth:
      return model.bus_width;
    case cudaDevAttrL2CacheSize:
      return config.l2_kib * 1024;
    case cudaDevAttrComputeMode:
      return config.compute_mode;
    case cudaDevAttrKernelExecTimeout:
      return config.watchdog;
    case cudaDevAttrIntegrated:
      return model.integrated;
    case cudaDevAttrEccEnabled:
      return model.bus_width >= 4096;
    case cudaDevAttrCooperativeLaunch:
      return config.cooperative && model.capability >= 60;
    case cudaDevAttrClusterLaunch:
      return model.capability >= 90;
    case cudaDevAttrMemoryPoolsSupported:
      return config.memory_pools;
    case cudaDevAttrManagedMemory:
      return config.managed;
    case cudaDevAttrConcurrentManagedAccess:
      return config.managed && config.concurrent_managed && model.capability >= 60;
    case cudaDevAttrPciDomainId:
      return pci_address(*this)[0];
    case cudaDevAttrPciBusId:
      return pci_address(*this)[1];
    case cudaDevAttrPciDeviceId:
      return pci_address(*this)[2];
    case cudaDevAttrAsyncEngineCount:
      return 2;
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrStreamPrioritiesSupported:
      return 1;
    case cudaDevAttrTccDriver:
    case cudaDevAttrIsMultiGpuBoard:
    case cudaDevAttrPageableMemoryAccess:
    case cudaDevAttrHostNativeAtomicSupported:
      return 0;
    default:
      require(which > 0 && which < cudaDevAttrMax);
  }
  die("unknown device attribute " + std::to_string(which));
}

}  // namespace sim::driver
