// A status, with what the catalogue knows of it.
#pragma once

#include "../catalogue/codes.hpp"
#include "../catalogue/statuses.hpp"

CUGUARD_DETAIL_BEGIN

inline bool is_cuda(api source) { return source == api::runtime || source == api::driver; }

/// For the runtime and the driver. It stands apart so that a file which checks no library's status does
/// not compile their tables.
inline status_facts look_up_cuda(int code, api source = api::runtime) {
  const bool driver = source == api::driver;
  const catalogue_entry* entry = find_catalogue_entry(code, driver);
  if (!entry) return {source, code};
  const char* name = driver ? entry->driver_name : entry->runtime_name;
  return {source,          code,         name, false, entry->meaning, entry->fixes, entry->route,
          entry->category, entry->sticky};
}

inline status_facts look_up(api source, int code) {
  if (is_cuda(source)) return look_up_cuda(code, source);
  const status_facts* entry = find_library_entry(source, code);
  return entry ? *entry : status_facts{source, code};
}

/// cudaErrorNotReady and ncclInProgress: the work is under way.
inline bool is_pending(const status_facts& status) { return status.route == route::pending; }

/// Whether a launch that CUDA refuses can give this status, other than for a lack of memory.
inline bool can_refuse_launch(const status_facts& status) {
  return status.route == route::image || status.route == route::symbol ||
         status.route == route::configuration || status.route == route::argument ||
         status.route == route::capture;
}

CUGUARD_DETAIL_END
