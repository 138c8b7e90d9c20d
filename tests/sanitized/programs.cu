// Small programs that know nothing of cuguard. Each has one bug that gives no error, and a twin without it.
//
//   programs NAME [bug]
#include <cstring>

#include "full_gpu.cuh"
#include "memory_bugs.cuh"
#include "slow.cuh"
#include "surroundings.cuh"
#include "value_bugs.cuh"
#include "waiting.cuh"

int main(int argc, char** argv) {
  const auto found = argc > 1 ? programs().find(argv[1]) : programs().end();
  if (found == programs().end()) {
    for (const auto& each : programs()) std::puts(each.first.c_str());
    return 2;
  }
  found->second(argc > 2 && std::strcmp(argv[2], "bug") == 0);
  std::printf("last error %d\n", cudaGetLastError());
}
