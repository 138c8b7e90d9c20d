// What a hook knows of an allocation before it is made.
#pragma once

#include <cuda_runtime_api.h>

#include "allocation_table.hpp"

CUGUARD_DETAIL_BEGIN

/// A call of one of the runtime's allocators, which `make` repeats with `extra` bytes at the end.
struct allocation_request {
  const char* call;
  const void* caller;
  allocator from;
  void** pointer;
  std::size_t row_bytes, rows;
  std::size_t* pitch;   ///< null unless it has rows
  cudaStream_t stream;  ///< of a pool's allocation
  bool is_for_host;     ///< managed memory that is attached to the host
  cudaError_t (*make)(const void* context, std::size_t extra) = nullptr;
  const void* context = nullptr;
};

/// An allocator of rows takes whole ones.
inline std::size_t extra_rows(std::size_t row_bytes, std::size_t extra) {
  constexpr std::size_t usual_least_pitch = 256;
  const std::size_t pitch = row_bytes < usual_least_pitch ? usual_least_pitch : row_bytes;
  return extra == 0 ? 0 : (extra - 1) / pitch + 1;
}

CUGUARD_DETAIL_END
