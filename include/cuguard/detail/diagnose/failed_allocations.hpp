// Allocations that failed under a hook. A program may fall back, so one is reported only as the cause of a
// later failure that its pointer shows to be for want of it.
#pragma once

#include "../probe/transfer.hpp"
#include "../rules/call_rules.hpp"
#include "automatic.hpp"
#include "call_place.hpp"

CUGUARD_DETAIL_BEGIN

struct failed_allocation {
  int status;  ///< 0 in a free slot
  placed_call made;
  const void* left;  ///< what the program's pointer held afterwards
  memory_facts memory;
  bool is_noticed;  ///< the program read the error or tried again, so it has probably dealt with it
  bool is_variable_reused;
  launch_record user;  ///< the latest launch that was given the pointer
  int user_argument;   ///< from 1; 0 if there was no such launch

  const void* variable() const { return made.call.arguments[0].address(); }
  call_kind kind() const { return find_call(printed("%s()", made.call.name).c_str()).kind; }
  bool is_user_running() const {
    return user_argument != 0 && tracker().suspects().may_be_running(user.kernel);
  }
  /// A kernel that has ended with the pointer shows that the program can do without the memory.
  bool seems_handled() const { return is_noticed || (user_argument != 0 && !is_user_running()); }

  /// Whether `address` would have been inside it.
  bool would_hold(const void* address) const {
    constexpr std::size_t largest_offset = 1ULL << 32;
    const std::size_t offset = reinterpret_cast<std::size_t>(address) - reinterpret_cast<std::size_t>(left);
    const bool has_size = made.call.role == call_role::allocation;
    return offset == 0 || (offset < largest_offset && has_size && offset < made.call.arguments[1].values[0]);
  }
};

/// The latest few of the process, the newest first.
class failed_allocations {
 public:
  /// Read without the lock by each allocation that succeeds.
  static inline bool has_unnoticed;
  __attribute__((always_inline)) static bool any_is_unnoticed() {
    return __atomic_load_n(&has_unnoticed, __ATOMIC_RELAXED);
  }

  static void add(const failed_allocation& failed) {
    const hooks_lock lock;
    auto& slots = shared().slots_;
    std::memmove(static_cast<void*>(slots + 1), slots, sizeof slots - sizeof slots[0]);
    slots[0] = failed;
    if (!failed.is_noticed) __atomic_store_n(&has_unnoticed, true, __ATOMIC_RELAXED);
  }

  /// `visit` runs under the hooks' lock.
  template <class Visit>
  static void for_each(Visit visit) {
    const hooks_lock lock;
    bool any = false;
    for (failed_allocation& each : shared().slots_) {
      if (each.status != 0) visit(each);
      any = any || (each.status != 0 && !each.is_noticed);
    }
    __atomic_store_n(&has_unnoticed, any, __ATOMIC_RELAXED);
  }

  /// The newest that `fits`, and an unhandled one before any other. Its status is 0 if there is none.
  template <class Fits>
  static failed_allocation find(Fits fits) {
    failed_allocation found{};
    for_each([&](const failed_allocation& each) {
      if (fits(each) && (found.status == 0 || (found.seems_handled() && !each.seems_handled()))) found = each;
    });
    return found;
  }

 private:
  static failed_allocations& shared() {
    static failed_allocations all;
    return all;
  }

  failed_allocation slots_[8];
};

/// Whether two paths come through one function of the program's from different places.
inline bool is_same_helper(const call_path& one, const call_path& other) {
  int same = 0;
  while (same < one.count && one.frames[same] == other.frames[same]) ++same;
  call_path shared_part = one;
  shared_part.count = same;
  return same < one.count && !calling_function(shared_part).empty();
}

/// A program that allocates into the same variable again has noticed the failure, unless that is the local
/// variable of a helper which is now allocating another buffer.
CUGUARD_DETAIL_OUT_OF_LINE inline void note_allocation(const void* variable, const void* caller) {
  const failed_allocation failed = failed_allocations::find([&](const failed_allocation& each) {
    return !each.is_noticed && !each.is_variable_reused && each.variable() == variable;
  });
  if (failed.status == 0) return;
  const thread_keeper kept;
  const call_path path = probe_call_path(caller);
  bool is_other_buffer = false;
  with_stack_room([&] { is_other_buffer = is_same_helper(path, failed.made.path); });
  failed_allocations::for_each([&](failed_allocation& each) {
    if (each.variable() != variable) return;
    each.is_noticed = each.is_noticed || !is_other_buffer;
    each.is_variable_reused = true;
  });
}

inline void note_error_was_read(int status) {
  if (!failed_allocations::any_is_unnoticed()) return;
  failed_allocations::for_each([&](failed_allocation& each) { each.is_noticed |= each.status == status; });
}

inline void hold_allocation(const placed_call& made, int status) {
  constexpr int launches_to_watch = 64;
  failed_allocation failed{status, made, nullptr, {}, tracker().guard() != guard_kind::none, false, {}, 0};
  if (!failed.variable()) return;
  std::memcpy(static_cast<void*>(&failed.left), failed.variable(), sizeof failed.left);
  if (status == cuda_code::out_of_memory && failed.kind() != call_kind::pinned_allocation) {
    const last_error_keeper kept;
    with_stack_room([&] { probe_memory(true, failed.memory); });
  }
  failed_allocations::add(failed);
  observers().watched_launches = launches_to_watch;
  update_observed();
}

/// Whether a pointer that a failed allocation would hold is no memory at all, rather than an older buffer.
inline bool is_nowhere(const void* address) {
  const memory_kind kind = probe_memory_kind(address);
  return kind == memory_kind::null || kind == memory_kind::unmapped;
}

/// Before one of the launches that follow a failed allocation: notes whether it is given the pointer.
inline void watch_arguments(const launch_record& launch, void** arguments) {
  --observers().watched_launches;
  update_observed();
  if (!arguments) return;
  const last_error_keeper kept;
  auto pointers = pointers_in_signature(probe_kernel_signature(launch.kernel, launch.stub).c_str());
  for (int i = 0; pointers != 0; ++i, pointers >>= 1) {
    if ((pointers & 1) == 0) continue;
    const void* value = *static_cast<const void* const*>(arguments[i]);
    bool fits = false;
    failed_allocations::for_each([&](failed_allocation& each) { fits = fits || each.would_hold(value); });
    if (!fits || !is_nowhere(value)) continue;
    failed_allocations::for_each([&](failed_allocation& each) {
      if (!each.would_hold(value)) return;
      each.is_noticed = each.seems_handled();
      each.user = launch;
      each.user_argument = i + 1;
    });
    return;
  }
}

/// Puts the allocation's own report in front of that of its `consequence`.
inline void blame_allocation(const failed_allocation& failed, const std::string& consequence, report& out) {
  const earlier_call made = failed.made.in_words();
  failure_facts facts;
  facts.status = look_up_cuda(failed.status);
  facts.call = describe_call(made.text.c_str());
  facts.kind = facts.status.code == cuda_code::out_of_memory ? diagnosis::device : diagnosis::catalogue;
  facts.device = probe_current_device();
  facts.device_count = facts.device.count;
  facts.memory = failed.memory;
  report cause;
  explain_failure(facts, cause);
  finding& item = cause.findings()[0].at("", 0, made.text.c_str());
  add_origin(item.fact("effect", "it left no pointer, and then %s had none", consequence.c_str()), made)
      .hint("check the status of this allocation; if the program does, that pointer has another source");
  const failed_allocation other = failed_allocations::find([&](const failed_allocation& each) {
    return each.left == failed.left && each.made.path.hash() != failed.made.path.hash();
  });
  if (other.status != 0 && !other.seems_handled())
    item.fact("also_failed", "%s", call_and_function(other.made.in_words()).c_str());
  cause.merge(out);
  out = cause;
}

inline void name_as_candidate(const failed_allocation& failed, report& out) {
  if (failed.status == 0 || out.empty()) return;
  out.findings()[0].fact("failed_allocation", "%s, which is the cause if its pointer was used",
                         call_and_function(failed.made.in_words()).c_str());
}

inline void blame_allocation_for_transfer(const transfer_facts& transfer, const char* call, report& out) {
  const transfer_end* end = flawed_end(transfer);
  if (!end || (end->kind != memory_kind::null && end->kind != memory_kind::unmapped)) return;
  const failed_allocation failed = failed_allocations::find([&](const failed_allocation& each) {
    return each.would_hold(end->address) &&
           (end->side != transfer_side::host || each.kind() != call_kind::gpu_allocation);
  });
  if (failed.status == 0 || failed.seems_handled()) return name_as_candidate(failed, out);
  const char* name = end == &transfer.to ? "destination" : "source";
  blame_allocation(failed, printed("the %s of %s", name, call), out);
}

/// A launch that was given the pointer, and may have been running, makes the allocation the cause. Without
/// one the pointer may still have been inside a struct.
inline void blame_allocation_for_fault(int status, report& out) {
  if (status != cuda_code::illegal_address) return;
  const failed_allocation used =
      failed_allocations::find([](const failed_allocation& each) { return each.is_user_running(); });
  if (used.status == 0)
    return name_as_candidate(
        failed_allocations::find([](const failed_allocation& each) { return !each.seems_handled(); }), out);
  if (used.seems_handled()) return name_as_candidate(used, out);
  const std::string kernel = probe_kernel_name(used.user.kernel, used.user.stub);
  blame_allocation(used, printed("argument %d of %s", used.user_argument, kernel.c_str()), out);
}

CUGUARD_DETAIL_END
