// Names for the statuses that rules single out. The runtime and the driver number them alike.
#pragma once

#include "../config.hpp"

CUGUARD_DETAIL_BEGIN

namespace cuda_code {
constexpr int invalid_value = 1;
constexpr int out_of_memory = 2;
constexpr int not_initialised = 3;
constexpr int shutting_down = 4;
constexpr int invalid_configuration = 9;
constexpr int invalid_direction = 21;
constexpr int stub_library = 34;
constexpr int insufficient_driver = 35;
constexpr int needs_newer_driver = 36;
constexpr int device_unavailable = 46;
constexpr int missing_configuration = 52;
constexpr int no_device = 100;
constexpr int invalid_device = 101;
constexpr int invalid_image = 200;
constexpr int no_image = 209;
constexpr int invalid_ptx = 218;
constexpr int no_jit_compiler = 221;
constexpr int ptx_too_new = 222;
constexpr int jit_disabled = 223;
constexpr int operating_system = 304;
constexpr int invalid_handle = 400;
constexpr int not_found = 500;
constexpr int illegal_address = 700;
constexpr int out_of_resources = 701;
constexpr int launch_timeout = 702;
constexpr int context_destroyed = 709;
constexpr int cooperative_too_large = 720;
constexpr int not_supported = 801;
constexpr int system_not_ready = 802;
constexpr int driver_mismatch = 803;
constexpr int compat_unsupported = 804;
constexpr int capture_invalidated = 901;
constexpr int invalid_cluster = 912;
constexpr int unknown = 999;
}  // namespace cuda_code

CUGUARD_DETAIL_END
