// The setting concurrent=1, for kernels that wait for each other or for the host. Work starts as soon as it
// can, and a kernel that goes on for long pauses, and keeps its room on the multiprocessors meanwhile.
#pragma once

#include "driver/stream.hpp"

namespace sim::driver {

bool runs_side_by_side();
/// Until nothing starts or ends any more.
void advance_side_by_side();
/// Dies if the position is never reached.
void finish_side_by_side(const position& end);

}  // namespace sim::driver
