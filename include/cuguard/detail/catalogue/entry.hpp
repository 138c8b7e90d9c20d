#pragma once

#include "../api.hpp"

CUGUARD_DETAIL_BEGIN

// Entries are keyed by number, not by enumerator, so that they compile without any CUDA header and
// explain codes newer than the toolkit in use. The tables are laid out by hand, a hint to a line.

/// Where the cause of a status is to be sought. A sticky status is a fault, whatever its route.
enum class route : unsigned char {
  catalogue,      ///< nowhere: its entry says all that can be said
  image,          ///< GPU code did not load
  symbol,         ///< something was not found, perhaps because its module did not load
  configuration,  ///< a launch was refused
  argument,       ///< a launch was refused, or any other call
  driver,         ///< the driver's installation
  start,          ///< the same, if CUDA cannot start; otherwise the call
  device,
  capture,
  pending,   ///< the work is still under way
  shutdown,  ///< the process is exiting, and what the call would free goes with it
};

/// What is known of a cudaError_t or CUresult from its number alone.
struct catalogue_entry {
  int code;
  const char* runtime_name;  ///< Null if only the driver API has this entry.
  const char* driver_name;   ///< Null if only the runtime API has this entry.
  const char* category;      ///< One lower-case word. "success" and "pending" are not failures.
  bool sticky;               ///< Later calls fail too, until the process is restarted.
  const char* meaning;       ///< One clause, fit to follow "app.cu:12: error: ".
  const char* fixes;         ///< Hints, likeliest first, separated by '\n'.
  detail::route route = detail::route::catalogue;
};

/// What is known of a status of any interface from its number alone. A library's rows are written as these.
struct status_facts {
  api source = api::runtime;
  int code = 0;
  const char* name = "unknown";
  bool may_hide_cause = false;    ///< No memory, no image, no driver or an earlier fault can lie behind it.
  const char* meaning = nullptr;  ///< Null for a code that is newer than the catalogue.
  const char* fixes = "";
  detail::route route = detail::route::catalogue;
  const char* category = nullptr;
  bool sticky = false;
};

CUGUARD_DETAIL_END
