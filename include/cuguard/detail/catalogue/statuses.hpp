#pragma once

#include "entry.hpp"

CUGUARD_DETAIL_BEGIN

/// Every cudaError_t and CUresult of CUDA 12.0 to 13.5, in the order of their numbers.
/// A number has two entries where the two APIs mean different things by it.
// clang-format off
inline constexpr catalogue_entry cuda_codes[] = {
#include "setup_codes.inc"
#include "module_codes.inc"
#include "execution_codes.inc"
#include "system_codes.inc"
};
// clang-format on

/// The entry of a CUresult if `driver`, else of a cudaError_t. Null if that API has no such code.
inline const catalogue_entry* find_catalogue_entry(int code, bool driver) {
  for (const catalogue_entry& entry : cuda_codes) {
    if (entry.code == code && (driver ? entry.driver_name : entry.runtime_name)) return &entry;
  }
  return nullptr;
}

/// Every status of cuBLAS, cuSPARSE, cuSOLVER, cuFFT, cuRAND, cuDNN, NCCL and NVRTC.
/// Some names occur twice, for cuDNN 8 and then for cuDNN 9, which renumbered them.
// clang-format off
inline constexpr status_facts library_statuses[] = {
#include "linear_algebra_statuses.inc"
#include "fft_and_random_statuses.inc"
#include "cudnn_statuses.inc"
#include "nccl_and_nvrtc_statuses.inc"
};
// clang-format on

/// Null if the library has no such status, and for the runtime and the driver, which have their own table.
inline const status_facts* find_library_entry(api library, int code) {
  for (const status_facts& entry : library_statuses) {
    if (entry.source == library && entry.code == code) return &entry;
  }
  return nullptr;
}

CUGUARD_DETAIL_END
