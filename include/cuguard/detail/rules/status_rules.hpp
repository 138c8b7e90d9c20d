// What a status means by itself, and the findings about when it arose.
#pragma once

#include "evidence.hpp"

CUGUARD_DETAIL_BEGIN

inline finding& add_status(finding& item, const status_facts& status) {
  return item.status(api_name(status.source), status.code, status.name, status.sticky);
}

/// Adds the catalogue's hints.
inline finding& add_fixes(finding& item, const status_facts& status) {
  for (const char* line = status.fixes; *line;) {
    const std::size_t length = std::strcspn(line, "\n");
    item.hint("%.*s", static_cast<int>(length), line);
    line += length + (line[length] != '\0');
  }
  return item;
}

/// The catalogue's finding, without its fixes, so that hints from facts can come first.
inline finding& catalogue_finding(const status_facts& status, report& out) {
  const char* source = api_name(status.source);
  if (!status.meaning) {
    return add_status(out.error(ids::error_other, "%s status %d is not one that cuguard %s knows", source,
                                status.code, CUGUARD_VERSION_STRING),
                      status)
        .hint("it may be newer than this cuguard: look the number up in the %s header that you build with",
              source)
        .hint("or the value is no status at all, such as an uninitialised variable");
  }
  const char* id = status.route == route::capture ? ids::error_capture : ids::error_other;
  finding& item = out.error(status.sticky ? ids::error_async_fault : id, "%s", status.meaning);
  if (status.sticky)
    item.fact("effect", "CUDA is unusable in this process from here on, so the process must restart");
  return add_status(item, status);
}

/// All that the catalogue says of a status, where there are no facts to go with it.
inline finding& explain_status(const status_facts& status, report& out) {
  finding& item = catalogue_finding(status, out);
  if (status.sticky && std::strcmp(status.category, "fault") == 0) {
    item.hint(
        "the kernel may have been launched long before the call that reports this: run with CUGUARD_SYNC=1 "
        "or CUDA_LAUNCH_BLOCKING=1 to find it");
  }
  add_fixes(item, status);
  return status.category ? item.fact("category", "%s", status.category) : item;
}

/// An error was pending before the guard ran. The program may have handled any but a fault, so only that is
/// an error here.
inline finding& earlier_error(const status_facts& status, report& out) {
  finding& item =
      out.error(ids::error_earlier, "an earlier CUDA call or launch failed; this line is not the cause");
  if (status.meaning) item.fact("meaning", "%s", status.meaning);
  add_status(item, status);
  if (status.sticky) return item;
  return item.hint("if the program expects that failure and goes on, clear it there with cudaGetLastError()")
      .hint("otherwise check the calls and launches before this line, to find the one that failed")
      .at_most(severity::warning);
}

/// The catalogue's hints for this status cover every call that can give it; the callee rules most of them
/// out.
inline void invalid_argument(const status_facts& status, call_kind kind, report& out) {
  if (status.code != cuda_code::invalid_value || kind <= call_kind::wrapper) return;
  finding& item = add_status(out.error(ids::error_other, "CUDA rejected an argument of this call"), status);
  if (kind == call_kind::copy || kind == call_kind::fill) {
    item.hint("check that the byte count fits %s; a negative or overflowed int becomes an enormous size_t",
              kind == call_kind::copy ? "both buffers" : "the buffer");
    item.hint(kind == call_kind::copy
                  ? "check that each pointer is still allocated, and on the side that the cudaMemcpyKind says"
                  : "check that the pointer is device memory, and still allocated");
  } else {
    item.hint(
        "check for a null pointer, a pointer or handle that was freed, and a size or flag out of range");
  }
}

/// CUB and many wrappers end in `return cudaGetLastError()`, which passes on whatever was left before them.
inline void add_leftover_hint(finding& item, call_kind kind) {
  if (kind != call_kind::wrapper && kind != call_kind::last_error) return;
  item.hint(
      "%s be the leftover error of an earlier, unchecked call: put CUGUARD_CHECK_LAST() before %s to see",
      kind == call_kind::wrapper ? "if this function returns cudaGetLastError(), the status may"
                                 : "this may also",
      kind == call_kind::wrapper ? "it" : "the launch");
}

CUGUARD_DETAIL_END
