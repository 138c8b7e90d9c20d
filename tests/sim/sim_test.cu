// Tests of the simulated GPU itself. Link with a doctest main, and build with PTX that an A100 can compile.
#include "cases/faults.cuh"
#include "cases/instructions.cuh"
#include "cases/machine.cuh"
#include "cases/memory.cuh"
#include "cases/streams.cuh"
#include "cases/waiting.cuh"
