// Host functions. Each runs on a thread of its own, so that one which blocks holds up only its stream.
#pragma once

#include "driver/stream.hpp"

namespace sim::driver {

/// Work that calls the function once, and pauses, where it may, until that has returned.
work host_function_call(cudaHostFn_t function, void* data);

bool is_in_host_function();

}  // namespace sim::driver
