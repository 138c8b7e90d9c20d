// The findings that only <cuguard/testing.hpp> gives.
#pragma once

#include "canary_wording.hpp"

CUGUARD_DETAIL_BEGIN

/// Tells a machine without a GPU from one whose GPU is broken. `code` is what counting the devices gave. In
/// doubt the answer is no, since a skip would hide a fault.
inline bool has_no_gpu(int code, const host_facts& host) {
  const char* visible = host.visible_devices;
  const bool hidden_on_purpose = visible && (!*visible || std::strcmp(visible, "-1") == 0);
  if (code == cuda_code::no_device && hidden_on_purpose) return true;
  const bool no_driver =
      code == cuda_code::stub_library || (code == cuda_code::insufficient_driver && host.driver_level == 0);
  if (code != cuda_code::no_device && !no_driver) return false;
  // Every WSL machine has /dev/dxg, whoever made its GPU; only NVIDIA's brings a libcuda.
  if (host.system == platform::wsl) return !*host.unlisted_library && (!*host.library || host.is_stub);
  // A container sees its host's bus and kernel module even when it was given no GPU.
  const bool on_the_bus = !host.in_container && (host.pci_devices > 0 || host.module_gpus > 0);
  const bool has_files =
      host.gpu_files > 0 || (host.system == platform::jetson && host.control_error != ENOENT);
  return !on_the_bus && !has_files;
}

/// `cause` says why no GPU answers, on a machine that has none.
inline void judge_missing_gpu(bool required, report& cause) {
  for (finding& item : cause.findings()) {
    if (required) {
      item.fact("required", "CUGUARD_REQUIRE_GPU is set, so the test fails rather than skips");
    } else {
      item.at_most(severity::note);
    }
  }
}

CUGUARD_DETAIL_END
