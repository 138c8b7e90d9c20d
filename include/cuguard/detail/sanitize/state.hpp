// All that the sanitizer of one binary knows. One lock guards it, and is never held across a call that may
// wait for the GPU, the loader or the user's code.
#pragma once

#include "../diagnose/automatic.hpp"
#include "../probe/backtrace.hpp"
#include "../rules/value_rules.hpp"
#include "allocation_table.hpp"
#include "device_scanner.hpp"
#include "scan_plan.hpp"

CUGUARD_DETAIL_BEGIN

/// Where a hooked call was made. Like a site, it is never deleted: findings refer to it.
struct source_place {
  u64 key;
  source_place* next;
  call_path path;
  const char* call;                 ///< null for a launch
  bool has_overrun;                 ///< one has been reported for a buffer that was allocated here
  const source_place* copied_from;  ///< where the source of the latest copy into such a buffer was allocated
};

struct launch_site {
  u64 key = 0;
  launch_site* next = nullptr;
  const char* file = nullptr;
  int line = 0;
  std::string name;
  list<parameter> parameters;
  bool is_complete = false;  ///< whether each parameter's size is known
  patience_record patience;  ///< with the ends of its launches
  u64 launches = 0;
  u64 warned = 0;  ///< a bit for each argument whose pointer has had its warning

  std::string in_words() const { return file ? printed("%s at %s:%d", name.c_str(), file, line) : name; }
};

template <class Item>
class keyed_items {
 public:
  Item* find(u64 key) const {
    Item* each = buckets_[bucket_of(key)];
    while (each && each->key != key) each = each->next;
    return each;
  }
  Item* add(const Item& item) {
    auto* const added = new Item(item);
    added->next = buckets_[bucket_of(item.key)];
    ++size_;
    return buckets_[bucket_of(item.key)] = added;
  }
  std::size_t size() const { return size_; }

 private:
  static std::size_t bucket_of(u64 key) { return key * 0x9E3779B97F4A7C15ULL >> 54; }

  Item* buckets_[1024] = {};
  std::size_t size_ = 0;
};

/// The arguments of a thread's latest launch from one site.
struct argument_snapshot {
  static constexpr unsigned most_arguments = 40;
  u64 key = 0, ticket = 0;
  unsigned count = 0;
  argument_facts arguments[most_arguments];
};

/// A launch, copy, allocation or free whose last scan is still to come.
struct open_work {
  u64 ticket;  ///< 0 in a free slot
  u64 lane, stream;
  device_scanner* scanner;
  scan_job* job;  ///< only of a launch that was still running when its hook returned: it is owed a scan
  u64 launched;   ///< a ticket from after that launch was submitted
  long patience;  ///< with it
};

struct sanitizer_state {
  static constexpr unsigned snapshot_count = 256;

  plain_mutex mutex;
  sanitizer_checks checks;
  u64 hardware_queues = 8;
  bool is_forked = false;
  bool has_driver = false;
  bool has_said_shortage = false;
  driver_queries driver;
  allocation_table allocations;
  keyed_items<source_place> places;
  keyed_items<launch_site> sites;
  device_scanner* scanners = nullptr;
  u64 allocating = 0;  ///< at most the bytes of the allocations that are under way
  u64 tickets = 0, launches = 0, threads = 0;
  u64 generation = 0;  ///< goes up when all is freed, and what was reported is forgotten
  list<open_work> open;
  recent_items<order_link> links;
  recent_items<transfer_record> transfers;
  list<scan_facts> held;  ///< scans whose values are still to be judged, in order
  u64 judged[4096] = {};  ///< hashes, so that a loop has the same events judged once
  value_history nan_history, infinity_history;
  placed_findings findings;  ///< not yet delivered
  unsigned limits = 0;       ///< a bit for each that has been said
  on_error action_at_exit = on_error::call_handler;
  argument_snapshot snapshots[snapshot_count];

  void limit(sanitizer_limit which, const std::string& example = {}) {
    if (!has_said(which)) add_limit(which, example, findings);
    limits |= 1U << static_cast<unsigned>(which);
  }
  /// Gives up a scan that is owed.
  void write_off(open_work& owed) {
    limit(sanitizer_limit::waiting, owed.job->subject.site->in_words());
    delete owed.job;
    owed = {};
  }
  bool has_unwatched_launches() const {
    return has_said(sanitizer_limit::waiting) || has_said(sanitizer_limit::crowded);
  }
  bool has_said(sanitizer_limit which) const { return (limits >> static_cast<unsigned>(which) & 1) != 0; }
};

struct sanitizer_thread {
  u64 number;      ///< from 1, once it has asked
  bool is_inside;  ///< a program's operator new may allocate managed memory, and so come back to a hook
  cudaStream_t default_stream;  ///< the one that it has used; null if none
};

inline sanitizer_thread& this_sanitizer_thread() {
  static thread_local sanitizer_thread thread;
  return thread;
}

/// Never destroyed, since static objects free their buffers at exit.
inline sanitizer_state& sanitizer() {
  static sanitizer_state* const state = [] {
    auto* const made = ::new (std::malloc(sizeof(sanitizer_state))) sanitizer_state;
    made->checks = parse_sanitizer_checks(environment("CUGUARD_SANITIZE"), made->findings);
    if (read_automatic_mode() == automatic_mode::off) made->checks = {false, false, false};
    if (const char* queues = environment("CUDA_DEVICE_MAX_CONNECTIONS"); queues && *queues)
      made->hardware_queues = std::strtoull(queues, nullptr, 10);
    call_in_forked_child([] { sanitizer().is_forked = true; });
    return made;
  }();
  return *state;
}

class locked_state {
 public:
  locked_state() : lock_(state_.mutex) {}

  sanitizer_state* operator->() const { return &state_; }
  sanitizer_state& operator*() const { return state_; }

 private:
  sanitizer_state& state_ = sanitizer();
  held_mutex lock_;
};

/// The sanitizer's part of one hook, which leaves errno as it was.
class sanitizer_scope {
 public:
  sanitizer_scope() { this_sanitizer_thread().is_inside = true; }
  sanitizer_scope(const sanitizer_scope&) = delete;
  sanitizer_scope& operator=(const sanitizer_scope&) = delete;
  ~sanitizer_scope() { this_sanitizer_thread().is_inside = is_nested_; }

  bool can_report() const { return !is_nested_ && !sanitizer().is_forked; }
  bool is_on() const { return can_report() && sanitizer().checks.any(); }

 private:
  thread_keeper kept_;
  bool is_nested_ = this_sanitizer_thread().is_inside;
};

inline u64 this_threads_number() {
  u64& number = this_sanitizer_thread().number;
  if (number == 0) number = __atomic_add_fetch(&sanitizer().threads, 1, __ATOMIC_RELAXED);
  return number;
}

inline void note_use_of(cudaStream_t stream) {
  if (stream == cudaStreamLegacy || stream == cudaStreamPerThread)
    this_sanitizer_thread().default_stream = stream;
}

inline u64 lane_owner(cudaStream_t stream) {
  return hashed_number(this_threads_number(), hashed_number(number_of(stream), hashed("")));
}

/// Each device has default streams of its own, and each thread a cudaStreamPerThread.
inline u64 stream_key(cudaStream_t stream, int device) {
  if (stream != cudaStreamLegacy && stream != cudaStreamPerThread) return number_of(stream);
  return hashed_number(static_cast<u64>(device), stream == cudaStreamLegacy ? 0 : lane_owner(stream)) | 1;
}

/// A recursion has any number of paths, so after many only the caller is kept.
inline source_place* place_of(const void* caller, const char* call) {
  constexpr std::size_t most_paths = 4096;
  call_path path = probe_call_path(caller);
  const locked_state state;
  if (state->places.size() >= most_paths && !state->places.find(path.hash())) path.count = 1;
  source_place* const known = state->places.find(path.hash());
  return known ? known : state->places.add({path.hash(), nullptr, path, call, false, nullptr});
}

/// What is at an address now. `home` is set for a live allocation that the hooks have seen. A free in another
/// file shows only in the driver's id, and a scan must never touch what has come in its place.
inline argument_facts resolve_pointer(sanitizer_state& state, u64 address, allocation*& home) {
  argument_facts found{};
  found.value = address;
  found.state = argument_state::null;
  home = nullptr;
  if (address == 0) return found;
  allocation* const known = state.allocations.find(address);
  const memory_identity now = state.driver.identity_of(address);
  found.state = now.id == 0     ? argument_state::foreign
                : now.is_pinned ? argument_state::pinned
                                : argument_state::unseen;
  if (!known || !now.is_known || known->is_leaving) return found;
  if (now.id != known->identity) state.allocations.retire(*known, nullptr);
  if (now.id != known->identity && now.id != 0) return found;
  found.state = known->is_freed ? argument_state::freed : argument_state::buffer;
  found.base = known->base;
  found.size = known->size;
  found.device = static_cast<short>(known->device);
  found.place = known->is_freed ? known->freed : known->allocated;
  if (!known->is_freed) home = known;
  return found;
}

/// The highest ticket up to which the scans of all other lanes have ended.
inline u64 settled_ticket(const sanitizer_state& state, u64 owner) {
  u64 ticket = state.tickets;
  for (const open_work& each : state.open) {
    if (each.ticket != 0 && each.lane != owner && each.ticket <= ticket) ticket = each.ticket - 1;
  }
  return ticket;
}

CUGUARD_DETAIL_END
