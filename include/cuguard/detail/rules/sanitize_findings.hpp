// What all the sanitizer's findings share; its switch; and what it says of its own limits.
#pragma once

#include "../facts/sanitize.hpp"
#include "../report/ids.hpp"
#include "../report/report.hpp"

CUGUARD_DETAIL_BEGIN

/// Putting a place into words reads files, so a rule only says which places its finding needs.
struct placed_finding {
  finding item;
  u64 once;  ///< with the id, it stands for what is reported only once
  const source_place* called = nullptr;
  const source_place* allocated = nullptr;
  const source_place* freed = nullptr;
};

using placed_findings = list<placed_finding>;

inline u64 number_of(const void* pointer) { return reinterpret_cast<std::size_t>(pointer); }

inline placed_finding& add_finding(placed_findings& out, severity level, const char* id, u64 once,
                                   const std::string& summary) {
  return out.push_back({finding(level, id, summary), once});
}

inline finding& add_launch(placed_finding& found, const scan_facts& scan) {
  found.called = scan.subject.place;
  finding& item =
      found.item.at(scan.file, scan.line, scan.text.c_str()).fact("kernel", "%s", scan.name.c_str());
  if (scan.subject.is_late) item.fact("or", "unwatched work that followed it before it could be scanned");
  if (scan.subject.repeat == scan.subject.number)
    return item.fact("launch_number", "%llu", scan.subject.number);
  return item.fact("launch_number", "%llu in the process, and %llu from this place", scan.subject.number,
                   scan.subject.repeat);
}

/// Who is named in a summary.
inline std::string culprit_of(const scan_facts& scan) {
  return scan.subject.is_late ? printed("%s, or work after it,", scan.name.c_str()) : scan.name;
}

inline finding& add_argument(finding& item, int argument, int member) {
  return member < 0 ? item.fact("argument", "%d", argument)
                    : item.fact("argument", "%d, the pointer at byte %d", argument, member);
}

inline finding& add_buffer(finding& item, u64 address, u64 base, u64 size) {
  return address == base ? item.fact("buffer", "%llu bytes at %#llx", size, base)
                         : item.fact("buffer", "%llu bytes into %llu at %#llx", address - base, size, base);
}

inline finding& add_launches(finding& item, const buffer_facts& buffer) {
  std::string text;
  for (const std::string& launch : buffer.launches) append_item(text, "; ", "%s", launch.c_str());
  return item.fact("given_to", "%s", text.empty() ? "no guarded launch" : text.c_str());
}

inline void add_rival(finding& item, const buffer_facts& buffer) {
  if (buffer.rival.launch.empty()) return;
  item.fact("or", "%s, which had the buffer on another stream or thread, perhaps at the same time",
            buffer.rival.launch.c_str());
}

struct sanitizer_checks {
  bool memory = true;
  bool nans = true;
  bool infinities = false;

  bool any() const { return memory || nans || infinities; }
};

/// `value` is that of CUGUARD_SANITIZE, or null. With no word that is known, the default holds.
inline sanitizer_checks parse_sanitizer_checks(const char* value, placed_findings& out) {
  const char* const separators = ",; \t\r\n";
  sanitizer_checks named{false, false, false};
  bool is_off = false;
  std::string unknown;
  for (const char* at = value ? value : ""; *(at += std::strspn(at, separators));) {
    const std::string word(at, std::strcspn(at, separators));
    at += word.size();
    bool* const check = is_word(word.c_str(), "memory") ? &named.memory
                        : is_word(word.c_str(), "nan")  ? &named.nans
                        : is_word(word.c_str(), "inf")  ? &named.infinities
                        : is_switched_on(word.c_str())  ? nullptr
                                                        : &is_off;
    if (check) *check = true;
    if (!check) append_item(unknown, ", ", "\"%s\"", word.c_str());
  }
  const sanitizer_checks checks = is_off        ? sanitizer_checks{false, false, false}
                                  : named.any() ? named
                                                : sanitizer_checks{};
  if (unknown.empty()) return checks;
  std::string running;
  if (checks.memory) running.append("memory");
  if (checks.nans) append_item(running, ",", "nan");
  if (checks.infinities) append_item(running, ",", "inf");
  add_finding(out, severity::warning, ids::input_invalid, hashed("CUGUARD_SANITIZE"),
              printed("CUGUARD_SANITIZE has %s, which names no check and is ignored", unknown.c_str()))
      .item.fact("checks", "%s", running.empty() ? "off" : running.c_str())
      .hint("set it to off, or to a list of memory, nan and inf, such as memory,nan");
  return checks;
}

enum class sanitizer_limit : unsigned char {
  capture,
  unseen_memory,
  host_memory,
  no_kernel,
  no_workspace,
  no_identity,
  no_sizes,
  no_zone,
  busy,
  crowded,
  waiting,
  beside_copy,
  managed,
  exclusive,
  other_context,
  other_device,
  many_pointers,
  scan_refused,
};

/// `example` is the first case of it, or empty.
inline finding& add_limit(sanitizer_limit limit, const std::string& example, placed_findings& out) {
  static constexpr const char* wording[][2] = {
      {"the launches and copies in a graph", "run it once without the graph"},
      {"GPU memory that it did not see allocated",
       "build the file that allocates it with <cuguard/sanitize.hpp> too, into the same binary"},
      {"numbers that kernels write to pinned host memory", nullptr},
      {"memory or values on a GPU where its scan kernel cannot run",
       "build at least one CUDA file for this GPU, with <cuguard/sanitize.hpp>"},
      {"memory or values while it cannot get its own few KiB of GPU memory and of mapped host memory",
       nullptr},
      {"memory for which the driver gives no buffer id", nullptr},
      {"arguments whose sizes this runtime does not give, such as structs and lambdas",
       "use CUDA 12.4 or later, with its driver"},
      {"the end of a buffer that left no room for a red zone", nullptr},
      {"the ends and the unwritten parts of buffers that were allocated while the GPU was too busy to fill "
       "them",
       nullptr},
      {"launches and copies beside a kernel that leaves no room for a scan, and may be waiting for them",
       "if no kernel waits, run with CUDA_LAUNCH_BLOCKING=1"},
      {"a launch that did not end in time and may be waiting for later work, or what is queued behind it",
       "if it is only slow, run with CUDA_LAUNCH_BLOCKING=1"},
      {"the part of a launch's buffer that a copy in another stream may be writing meanwhile", nullptr},
      {"managed memory that is over 1 GiB, attached to the host, or on a GPU without concurrent access",
       "allocate it with cudaMalloc for this run"},
      {"the ends and the unwritten parts of buffers beside managed memory, on a GPU without concurrent "
       "access",
       "allocate that with cudaMalloc for this run"},
      {"work in a context of the driver API", nullptr},
      {"a pool's memory, an asynchronous copy or a pointer in a struct, where that belongs to another GPU or "
       "stream",
       nullptr},
      {"more than 24 buffers of one launch", nullptr},
      {"a launch whose scan CUDA refused", nullptr},
  };
  const char* const* row = wording[static_cast<int>(limit)];
  finding& item = add_finding(out, severity::note, ids::sanitize_limited, static_cast<u64>(limit),
                              printed("the sanitizer does not watch %s", row[0]))
                      .item;
  if (!example.empty()) item.fact("first_case", "%s", example.c_str());
  return row[1] ? item.hint("%s", row[1]) : item;
}

inline void add_loan(const char* call, u64 bytes, u64 free_bytes, placed_findings& out) {
  add_finding(out, severity::note, ids::sanitize_limited, hashed("loan"),
              printed("%s was given managed memory, since the sanitizer has taken the room for it", call))
      .item.fact("first_case", "%llu bytes, with %llu free", bytes, free_bytes)
      .hint("if that is too slow, or is to be shared by IPC, use a smaller input, or CUGUARD_SANITIZE=nan");
}

inline void add_shortage(const char* call, u64 bytes, u64 free_bytes, placed_findings& out) {
  add_finding(out, severity::note, ids::sanitize_limited, hashed("shortage"),
              printed("%s failed, perhaps for want of the memory that the sanitizer uses", call))
      .item.fact("first_case", "%llu bytes, with %llu free", bytes, free_bytes)
      .hint("use a smaller input, or CUGUARD_SANITIZE=nan, which needs no red zones");
}

CUGUARD_DETAIL_END
