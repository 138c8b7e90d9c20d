// From the scans' tallies to reports. It makes no runtime call and never waits, so any hook may do it.
#pragma once

#include "../diagnose/hooked_call.hpp"
#include "../rules/memory_rules.hpp"
#include "state.hpp"

CUGUARD_DETAIL_BEGIN

inline std::string variable_names() {
  const variable_list& variables = device_variables();
  std::string text;
  for (unsigned i = 0; i < variables.count && i < variable_list::most_names; ++i) {
    const char* const name = variables.names[i];
    append_item(text, ", ", "%s", starts_with(name, "_Z") ? demangled(name).c_str() : name);
  }
  if (variables.count > variable_list::most_names)
    append_item(text, " ", "and %u more", variables.count - variable_list::most_names);
  return text;
}

inline scan_facts facts_of(const scan_subject& subject) {
  scan_facts scan;
  scan.subject = subject;
  scan.name = subject.site ? subject.site->name.c_str() : subject.place->call;
  if (!subject.site) return scan;
  const launch_shape& shape = subject.shape;
  scan.text = launch_text(scan.name, {shape.grid[0], shape.grid[1], shape.grid[2]},
                          {shape.block[0], shape.block[1], shape.block[2]});
  scan.file = subject.site->file;
  scan.line = subject.site->line;
  return scan;
}

/// Notes who else had the buffer at `start`. Those up to the ticket `judged` have had their say.
inline void add_users(const buffer_start* start, const scan_subject& subject, u64 judged,
                      buffer_facts& buffer) {
  for (std::size_t i = 0; start && i < 4 && start->uses[i].site; ++i) {
    const pointer_use& use = start->uses[i];
    if (use.ticket == subject.ticket || (use.site == subject.site && use.lane == subject.lane)) continue;
    const std::string launch = use.site->in_words();
    const std::string text = use.may_write ? launch : launch + " (as const)";
    bool is_listed = false;
    for (const std::string& listed : buffer.launches) is_listed = is_listed || listed == text;
    if (!is_listed) buffer.launches.push_back(text);
    if (!use.may_write || use.lane == subject.lane || use.ticket <= subject.settled) continue;
    if (use.site != subject.site) buffer.rival.launch = launch;
    buffer.rival.is_unfinished = buffer.rival.is_unfinished || use.ticket > judged;
  }
}

/// The place of what the scans found, in bytes from the region's address.
inline u64 first_of_interest(const scan_subject& subject, const scanned_region& found) {
  const unsigned events = events_of(subject, found);
  if ((events & scan_event::poison_copied) != 0) return found.after.of[poisoned].first();
  if ((events & (scan_event::gained_nan | scan_event::held_nan)) != 0)
    return found.after.of[found.after.of[nans].count != 0 ? nans : poisoned].first();
  if ((events & scan_event::of_values) != 0) return found.after.of[infinities].first();
  return events != 0 ? found.region.base + found.region.size - 1 - found.region.address : 0;
}

/// Launches and copies show, one by one, where the buffers in an allocation end. Returns the buffer's; null
/// if that has gone.
inline const allocation* find_extent(const sanitizer_state& state, buffer_facts& buffer) {
  scan_region& region = buffer.region;
  const allocation* const home = state.allocations.find(region.base);
  if (!home || home->serial != region.serial) return nullptr;
  const u64 offset = region.address - region.base;
  buffer.is_carved = home->is_carved;
  for (std::size_t i = home->start_after(offset);
       i < home->starts.size() && home->starts[i].offset - offset < region.certain; ++i) {
    if (home->starts[i].type != region.type) region.certain = home->starts[i].offset - offset;
  }
  for (const u64 start : home->copied_starts) {
    if (start > offset && start - offset < buffer.next_copy) buffer.next_copy = start - offset;
  }
  return home;
}

inline buffer_facts facts_of(const sanitizer_state& state, const scan_subject& subject,
                             const scanned_region& found, u64 judged) {
  buffer_facts buffer;
  static_cast<scanned_region&>(buffer) = found;
  buffer.had_only_literals = found.before.of[nans].count == 0;
  buffer.has_only_literals = found.after.of[nans].count == 0;
  sort_literal_nans(buffer);
  for (const source_place* each = found.region.allocated; each && buffer.lineage.size() < 8;
       each = each->copied_from)
    buffer.lineage.push_back(each);
  const allocation* const home = find_extent(state, buffer);
  if (!home) return buffer;
  const scan_region& region = buffer.region;
  const u64 offset = region.address - region.base;
  const u64 place = first_of_interest(subject, buffer);
  const buffer_start* const own = home->start_of(offset);
  const buffer_start* const nearest = home->start_of(offset + place);
  if (nearest != own) add_users(nearest, subject, judged, buffer);
  if (nearest != own && subject.site && nearest->offset - offset >= region.covered) {
    for (const pointer_use& use : nearest->uses)
      buffer.is_rivals |= use.may_write && use.lane != subject.lane && use.ticket > subject.settled;
  }
  add_users(own, subject, judged, buffer);
  return buffer;
}

/// Whether what a launch's buffer has gained lies beyond what the launch accounts for, where a copy was under
/// way.
inline bool is_from_transfer(sanitizer_state& state, const scan_job& job, const buffer_facts& buffer) {
  if ((events_of(job.subject, buffer) & scan_event::of_values) == 0) return false;
  const u64 place = first_of_interest(job.subject, buffer);
  bool is_theirs = false;
  for (const transfer_record& each : state.transfers) {
    is_theirs = is_theirs || (each.ended >= job.began && each.address > buffer.region.address &&
                              buffer.region.address + place - each.address < each.bytes);
  }
  return is_theirs && place >= buffer.region.covered;
}

inline void judge_held_scans(sanitizer_state& state) {
  for (scan_facts& scan : state.held) {
    for (buffer_facts& buffer : scan.buffers) find_extent(state, buffer);
    if (scan.subject.wants_infinities)
      judge_values(scan, sought_infinity, state.infinity_history, state.findings);
    if (scan.subject.wants_nans) judge_values(scan, sought_nan, state.nan_history, state.findings);
  }
  state.held = {};
}

/// Where a launch had only a part of an allocation, the next launches may show that another type follows. So
/// the verdict on its values is held until the program waits, or for some hundred launches. False if other
/// work had a part in the verdict, so that the same events may mean something else next time.
inline bool judge_job(sanitizer_state& state, const scan_job& job) {
  const u64 judged = settled_ticket(state, job.subject.lane);
  scan_facts scan = facts_of(job.subject);
  scan.variables = variable_names();
  scan.has_unwatched_launches = state.has_unwatched_launches();
  for (const scanned_region& each : job.found)
    scan.buffers.push_back(facts_of(state, job.subject, each, judged));
  bool is_alone = true;
  for (buffer_facts& buffer : scan.buffers) {
    if (job.subject.site && is_from_transfer(state, job, buffer)) {
      buffer.is_rivals = true;
      state.limit(sanitizer_limit::beside_copy, job.subject.site->in_words());
    }
    is_alone = is_alone && !buffer.is_rivals && !buffer.rival.is_unfinished;
    // A cause comes before its effects.
    if (!job.subject.site || buffer.after.zone_sum != 0) judge_held_scans(state);
    const std::size_t count = state.findings.size();
    judge_memory(scan, buffer, buffer.region.allocated->has_overrun, state.findings);
    if (state.findings.size() > count && state.findings[count].item.id() == ids::memory_overrun)
      buffer.region.allocated->has_overrun = true;
  }
  if (job.subject.purpose != scan_purpose::launch) {
    if (!state.nan_history.has_reported) judge_copied_values(scan, scan.buffers[0], state.findings);
    return is_alone;
  }
  bool is_clear = state.held.empty();
  for (const buffer_facts& buffer : scan.buffers)
    is_clear =
        is_clear && (buffer.region.time == scan_time::never || buffer.region.covered == buffer.region.size);
  state.held.push_back(scan);
  if (is_clear) judge_held_scans(state);
  return is_alone;
}

inline void add_place(finding& item, const char* function_key, const char* command_key,
                      const source_place* place) {
  if (!place) return;
  const call_path path = place->call ? with_tail_caller(place->path) : place->path;
  const std::string function = place->call ? calling_function(path) : "";
  if (!function.empty()) item.fact(function_key, "%s", function.c_str());
  item.fact(command_key, "%s", backtrace_commands(path).c_str());
}

inline void report_at_exit();

/// What has been found since the last time, less what has been said before.
inline report take_findings() {
  report out;
  const sanitizer_scope scope;
  if (!scope.can_report()) return out;
  [[maybe_unused]] static const int exit_is_watched = std::atexit(report_at_exit);
  placed_findings found;
  {
    constexpr u64 longest_hold = 256;
    const locked_state state;
    if (!state->held.empty() && state->launches - state->held[0].subject.number >= longest_hold)
      judge_held_scans(*state);
    found = static_cast<placed_findings&&>(state->findings);
  }
  for (placed_finding& each : found) {
    if (!is_first_sighting(hashed(each.item.id().c_str(), hashed_number(each.once, hashed("sanitizer")))))
      continue;
    with_stack_room([&] {
      add_place(each.item, "in", "backtrace", each.called);
      add_place(each.item, "allocated_in", "allocated_at", each.allocated);
      add_place(each.item, "freed_in", "freed_at", each.freed);
    });
    out.add(each.item);
  }
  return out;
}

/// Errors go where the policy says, and all else to the logger.
inline void deliver_findings(failure_policy policy) {
  const report found = take_findings();
  if (found.empty() || read_automatic_mode() == automatic_mode::off) return;
  const thread_keeper kept;
  policy = automatic_policy(policy);
  const bool is_exiting = !is_first_sighting(exit_mark(), true);
  const bool only_logs = policy.action == on_error::call_handler || is_exiting ||
                         (policy.action == on_error::throw_failure && std::uncaught_exceptions() > 0);
  report errors;
  for (const finding& item : found.findings()) {
    report single;
    single.add(item);
    if (only_logs || single.ok()) {
      log_automatically(single);
    } else {
      errors.add(item);
    }
  }
  if (!errors.empty()) dispatch(errors, policy);
}

/// For a program whose last wait no hook saw. exit() must not be called twice.
inline void report_at_exit() {
  if (!sanitizer().is_forked) {
    const locked_state state;
    judge_held_scans(*state);
    for (open_work& each : state->open) {
      if (each.job) state->write_off(each);
    }
  }
  const report found = take_findings();
  if (found.empty() || read_automatic_mode() == automatic_mode::off) return;
  log_automatically(found);
  const on_error action = automatic_policy({sanitizer().action_at_exit, nullptr}).action;
  if (found.ok() || action == on_error::call_handler || action == on_error::throw_failure) return;
  std::fflush(nullptr);
  if (action == on_error::exit_process) std::_Exit(1);
  std::abort();
}

CUGUARD_DETAIL_END
