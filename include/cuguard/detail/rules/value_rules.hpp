// The first launch after which a buffer has a new NaN or infinity, and where that came from.
#pragma once

#include "sanitize_findings.hpp"
#include "value_history.hpp"

CUGUARD_DETAIL_BEGIN

/// NaN or infinity: the rules are the same for both.
struct sought_value {
  value_class kind;
  unsigned gained, held;
  const char* id;
  const char* name;
  const char* with_article;
};

constexpr sought_value sought_nan{nans,   scan_event::gained_nan, scan_event::held_nan, ids::value_nan, "NaN",
                                  "a NaN"};
constexpr sought_value sought_infinity{
    infinities,   scan_event::gained_infinity, scan_event::held_infinity, ids::value_inf, "infinity",
    "an infinity"};

/// What the launch has gained: poison that it has copied is a NaN too.
inline value_class gained_class(const buffer_facts& buffer, const sought_value& value) {
  const bool has_gained = buffer.after.of[value.kind].count > buffer.before.of[value.kind].count;
  return value.kind == nans && !has_gained &&
                 buffer.after.of[poisoned].count > buffer.before.of[poisoned].count
             ? poisoned
             : value.kind;
}

/// Whether a value lies where the buffer's type is known to hold. In an arena another type may follow.
inline bool is_own(const buffer_facts& buffer, const value_tally& found) {
  const scan_region& region = buffer.region;
  return is_floating(region.type) && found.count != 0 && found.first() < region.certain &&
         (!buffer.is_carved || found.first() < region.covered);
}

/// Where the launch's inputs say that a value came from, for certain or perhaps.
struct value_origin {
  bool is_certain = false;
  std::string text;
  const buffer_facts* source = nullptr;
  bool is_likely = false;  ///< more so than that the launch made it
};

inline std::string place_in(const buffer_facts& buffer, const value_tally& found) {
  const scan_region& region = buffer.region;
  return is_floating(region.type)
             ? printed("%s, at index %llu", argument_name(region).c_str(), found.first() / region.element)
             : printed("%s, at byte %llu", argument_name(region).c_str(), found.first());
}

inline value_origin arrival_of(const scan_facts& scan, const sought_value& value) {
  const int by_value = value.kind == nans ? scan.subject.nan_argument : scan.subject.infinite_argument;
  // An infinity is as often passed as a bound that is never reached.
  value_origin likeliest;
  if (by_value != 0)
    likeliest = {value.kind == nans, printed("argument %d, which is %s itself", by_value, value.name)};
  if (likeliest.is_certain) return likeliest;
  for (const buffer_facts& buffer : scan.buffers) {
    const value_tally& usual = buffer.before.of[value.kind];
    const value_tally& found = usual.count == 0 && value.kind == nans ? buffer.before.of[odd_nans] : usual;
    if (found.count == 0 || found.first() >= buffer.region.certain) continue;
    // What the launch overwrote may have been a marker that it never read.
    const bool is_overwritten =
        buffer.region.is_written &&
        buffer.after.of[value.kind].count + buffer.after.of[odd_nans].count < found.count;
    const bool is_certain = is_own(buffer, found) && found.first() < buffer.next_copy && !is_overwritten &&
                            !buffer.rival.is_unfinished;
    if (is_certain || likeliest.text.empty()) likeliest = {is_certain, place_in(buffer, found), &buffer};
    if (is_certain) break;
  }
  if (likeliest.text.empty() && value.kind == nans && scan.subject.nan_member_argument != 0)
    likeliest.text =
        printed("argument %d, in which a member has the bits of a NaN", scan.subject.nan_member_argument);
  if (likeliest.text.empty() && scan.subject.unseen_argument != 0)
    likeliest.text = printed("memory behind argument %d, which is not scanned", scan.subject.unseen_argument);
  return likeliest;
}

/// An output that starts as poison says nothing by itself: the kernel may only have written it. It did no
/// more than write if it made numbers of any of the poison.
inline value_origin unwritten_source_of(const scan_facts& scan, const buffer_facts& output) {
  const value_class kind = gained_class(output, sought_nan);
  const value_tally& gained = output.after.of[kind];
  const u64 index = gained.first() / scanned_width(output.region.type);
  bool is_from_poison = kind == poisoned;
  for (const unsigned word : output.sample)
    is_from_poison = is_from_poison || (output.region.type == pointee::f64 && is_double_from_poison(word));
  value_origin likeliest;
  for (const buffer_facts& buffer : scan.buffers) {
    const value_tally& before = buffer.before.of[poisoned];
    if (before.count == 0 || before.first() >= buffer.region.certain) continue;
    const u64 width = scanned_width(buffer.region.type);
    if (&buffer == &output) continue;
    const value_tally& left = buffer.region.is_written ? buffer.after.of[poisoned] : before;
    if (left.count == 0 ||
        (buffer.region.is_written && left.count < before.count && left.first() / width > index))
      continue;
    const bool lines_up =
        before.first() / width == index && (index != 0 || before.count * width >= buffer.region.bytes);
    const bool is_certain = lines_up && (is_from_poison || !buffer.region.is_written);
    if (is_certain || !likeliest.source) likeliest = {is_certain, place_in(buffer, left), &buffer};
    if (is_certain) return likeliest;
  }
  const value_tally& before = output.before.of[poisoned];
  const u64 left = output.after.of[poisoned].count;
  const bool has_only_spoilt_poison = kind == nans && left < before.count &&
                                      gained.first() >= before.first() &&
                                      before.count - left <= gained.count - output.before.of[nans].count;
  if (has_only_spoilt_poison) {
    // An input that is unwritten only past the last NaN is more likely the next chunk of a pipeline.
    const buffer_facts* const input = likeliest.source;
    if (input && !is_from_poison &&
        input->before.of[poisoned].first() / scanned_width(input->region.type) >
            gained.last / scanned_width(output.region.type))
      likeliest = {};
    std::string text = place_in(output, gained);
    if (!is_from_poison || likeliest.source) text.append(", if the kernel reads or adds to it");
    if (likeliest.source) text = printed("%s, or %s", likeliest.text.c_str(), text.c_str());
    return {is_from_poison, text, likeliest.source ? likeliest.source : &output, true};
  }
  if (!likeliest.source && left != 0 && left >= before.count && before.count != 0 &&
      before.first() < output.region.certain)
    likeliest = {false, place_in(output, before), &output};
  if (is_from_poison && !likeliest.source) likeliest.text = "a buffer that is not among its arguments";
  likeliest.is_certain = is_from_poison;
  return likeliest;
}

/// For memory of unknown type. The commonest NaN has the bits of INT_MAX, so its neighbours decide.
inline bool looks_like_floats(const buffer_facts& buffer) {
  const value_tally& found = buffer.after.of[nans];
  const u64 span = found.last - found.first();
  const u64 stride = found.count > 1 && span % (found.count - 1) == 0 ? span / (found.count - 1) : 0;
  const bool is_member_of_structs = stride > 4 && stride <= 128;
  if (buffer.region.type == pointee::record || is_member_of_structs) return false;
  int numbers = 0;
  for (const unsigned word : buffer.sample) {
    const unsigned exponent = word >> 23 & 0xFF;
    if (word << 1 == 0 || exponent == 0xFF) continue;
    if (exponent < 127 - 40 || exponent > 127 + 40) return false;
    ++numbers;
  }
  return numbers >= 8;
}

inline placed_finding& add_value_finding(const scan_facts& scan, const buffer_facts& buffer,
                                         const sought_value& value, const std::string& summary,
                                         placed_findings& out, bool is_doubtful = false) {
  const scan_region& region = buffer.region;
  const value_tally& found = buffer.after.of[gained_class(buffer, value)];
  const value_tally& before = buffer.before.of[gained_class(buffer, value)];
  const u64 had = found.count > before.count ? before.count : 0;
  const bool is_typed = is_floating(region.type);
  placed_finding& placed =
      add_finding(out, is_typed && !is_doubtful ? severity::error : severity::warning, value.id,
                  number_of(scan.subject.site) + (is_doubtful ? 1 : 0), summary);
  placed.allocated = region.allocated;
  add_argument(add_launch(placed, scan), region.argument, region.member)
      .fact("type", "%s%s",
            is_typed ? pointee_name(region.type) : "unknown; its other values look like floats",
            region.is_type_inferred ? ", as it was allocated or passed elsewhere" : "")
      .fact("first_index", "%llu", found.first() / scanned_width(region.type))
      .fact("count", "%llu", found.count - had);
  return placed;
}

inline void add_making_hints(finding& item, const scan_facts& scan, const sought_value& value) {
  if (value.kind == infinities) {
    item.hint(
        "look for a division by zero, the log of zero, or an overflow, as in exp or a conversion to half");
    return;
  }
  for (const buffer_facts& buffer : scan.buffers) {
    if (!is_own(buffer, buffer.before.of[infinities])) continue;
    item.fact("infinity", "in %s, before the launch", place_in(buffer, buffer.before.of[infinities]).c_str());
    if (!scan.subject.wants_infinities)
      item.hint("run with CUGUARD_SANITIZE=memory,nan,inf, which names the launch that made the infinity");
    break;
  }
  item.hint("look for 0/0, inf - inf, 0 * inf, or the log or square root of a negative number");
}

inline void report_arrival(const scan_facts& scan, const buffer_facts& buffer, const sought_value& value,
                           const value_origin& arrival, placed_findings& out) {
  placed_finding& found = add_value_finding(
      scan, buffer, value,
      printed("%s arrived from something unguarded%s, and %s is the first kernel that was given it",
              value.with_article, scan.has_unwatched_launches ? " or a launch that went unwatched" : "",
              scan.name.c_str()),
      out);
  found.item.fact("origin", "arrived in %s", arrival.text.c_str());
  if (!arrival.source) {
    found.item.hint("check the host code that computes that argument");
    return;
  }
  found.allocated = arrival.source->region.allocated;
  add_launches(found.item, *arrival.source)
      .hint(
          "check what wrote that buffer last: a copy, the host, a graph, or a library such as cuBLAS, whose "
          "own inputs may never have been written");
}

inline void report_used_marker(const scan_facts& scan, const buffer_facts& buffer,
                               const value_origin& arrival, placed_findings& out) {
  placed_finding& found = add_value_finding(
      scan, buffer, sought_nan,
      printed("%s computed with a NAN that an earlier kernel stored", scan.name.c_str()), out);
  found.allocated = arrival.source->region.allocated;
  add_launches(found.item.fact("origin", "arrived in %s", arrival.text.c_str()), *arrival.source)
      .hint("if it marks a missing value, overwrite it first, or test for it with isnan");
}

inline void report_making(const scan_facts& scan, const buffer_facts& buffer, const sought_value& value,
                          const value_origin& arrival, placed_findings& out) {
  const value_origin unwritten = value.kind == nans ? unwritten_source_of(scan, buffer) : value_origin{};
  const std::string culprit = culprit_of(scan);
  const char* const kernel = culprit.c_str();
  const std::string output = argument_name(buffer.region);
  const bool is_made_here = unwritten.text.empty() && arrival.text.empty();
  placed_finding& found = add_value_finding(
      scan, buffer, value,
      unwritten.is_certain
          ? printed("%s read memory that nobody wrote, and left a NaN in %s", kernel, output.c_str())
      : is_made_here && scan.variables.empty()
          ? printed("%s made %s in %s", kernel, value.with_article, output.c_str())
          : printed("%s left %s in %s", kernel, value.with_article, output.c_str()),
      out);
  const bool is_likelier_unwritten = unwritten.is_certain || unwritten.is_likely;
  std::string origin = is_likelier_unwritten ? "" : "made here";
  if (!unwritten.text.empty())
    append_item(origin, "; or ", "memory that nobody wrote: %s", unwritten.text.c_str());
  if (is_likelier_unwritten && !unwritten.is_certain) origin.append("; or made here");
  if (!arrival.text.empty() && !unwritten.is_certain)
    append_item(origin, "; or ", "it arrived in %s", arrival.text.c_str());
  add_rival(found.item.fact("origin", "%s", origin.c_str()), buffer);
  if (!unwritten.is_certain && !scan.variables.empty())
    found.item.fact("unless",
                    "it came through a __device__ or __constant__ variable, which is not scanned: %s",
                    scan.variables.c_str());
  if (unwritten.is_certain && unwritten.source) found.allocated = unwritten.source->region.allocated;
  const char* const fill_it = "new GPU memory is not zero: fill that buffer first, with cudaMemset or a copy";
  if (is_likelier_unwritten) found.item.hint("%s", fill_it);
  if (!unwritten.is_certain) add_making_hints(found.item, scan, value);
  if (!is_likelier_unwritten && !unwritten.text.empty()) found.item.hint("%s", fill_it);
}

/// For a value that the launch left as it was, so that nothing but its place speaks for its type. One float
/// in 20,000 has a half that reads as a NaN of 16 bits.
inline bool was_given(const buffer_facts& buffer, const value_tally& found) {
  const bool is_scattered = found.count == 1 || (found.last - found.first()) / found.count > 1024;
  return is_own(buffer, found) && found.first() < buffer.region.covered && found.first() < buffer.next_copy &&
         !buffer.rival.is_unfinished &&
         !(buffer.is_carved && scanned_width(buffer.region.type) == 2 && is_scattered);
}

/// The buffer whose pointer is the nearest below the first value, among those with the event.
inline const buffer_facts* buffer_with(const scan_facts& scan, unsigned event, const sought_value& value,
                                       bool is_typed) {
  const buffer_facts* chosen = nullptr;
  for (const buffer_facts& buffer : scan.buffers) {
    const scan_region& region = buffer.region;
    if ((events_of(scan.subject, buffer) & event) == 0 || is_floating(region.type) != is_typed) continue;
    const value_tally& found = buffer.after.of[gained_class(buffer, value)];
    if (buffer.is_rivals || (event == value.held && !was_given(buffer, found))) continue;
    if (!chosen || (region.address > chosen->region.address &&
                    region.address <= chosen->region.address + chosen->after.of[value.kind].first()))
      chosen = &buffer;
  }
  return chosen;
}

/// The launch that left this very NaN while the memory's type was unknown, with that type filled in.
inline bool find_untyped_maker(const buffer_facts& source, u64 before_ticket, const value_history& history,
                               scan_facts& maker) {
  const u64 lowest = (source.region.address + source.before.of[nans].first()) / 8;
  const u64 highest = (source.region.address + source.before.of[nans].last) / 8;
  for (std::size_t i = history.untyped.size(); i-- > 0 && source.before.of[nans].count != 0;) {
    const scan_facts& earlier = history.untyped[i];
    for (std::size_t j = 0; j < earlier.buffers.size() && earlier.subject.ticket < before_ticket; ++j) {
      const buffer_facts& left = earlier.buffers[j];
      const u64 place = (left.region.address + left.after.of[nans].first()) / 8;
      if (left.region.serial != source.region.serial ||
          left.after.of[nans].count <= left.before.of[nans].count || place < lowest || place > highest)
        continue;
      const pointee type = is_floating(source.region.type) ? source.region.type : pointee::f32;
      maker = earlier;
      maker.buffers[j].region.type = type;
      maker.buffers[j].region.element = static_cast<unsigned char>(scanned_width(type));
      maker.buffers[j].region.is_type_inferred = true;
      return true;
    }
  }
  return false;
}

inline void remember_untyped(const scan_facts& scan, value_history& history) {
  constexpr std::size_t most_kept = 32;
  if (history.untyped.size() == most_kept) {
    for (std::size_t i = 1; i < most_kept; ++i) history.untyped[i - 1] = history.untyped[i];
    history.untyped[most_kept - 1] = scan;
  } else {
    history.untyped.push_back(scan);
  }
}

/// Whether an output's NaNs are as many as an input of unknown type would give, element for element.
inline bool mirrors(const buffer_facts& output, const buffer_facts& input) {
  constexpr u64 most_members = 4;
  const u64 gained = output.after.of[nans].count - output.before.of[nans].count;
  const u64 given = input.before.of[nans].count;
  return gained != 0 && given % gained == 0 && given / gained <= most_members;
}

/// Unguarded work, such as cuBLAS, may have carried the first value here, or this may be a bug of its own.
inline void report_doubtful(const scan_facts& scan, const buffer_facts& buffer, const sought_value& value,
                            const value_origin& arrival, placed_findings& out) {
  placed_finding& found =
      add_value_finding(scan, buffer, value,
                        printed("%s left %s in %s that cannot be traced to the one reported before",
                                scan.name.c_str(), value.with_article, argument_name(buffer.region).c_str()),
                        out, true);
  found.item
      .fact("origin", "%sarrived in %s", arrival.is_certain ? "" : "made here; or it ", arrival.text.c_str())
      .hint(
          "mend the earlier one, which unguarded work may have passed on, and run again; no more such cases "
          "are reported");
}

inline void report_values(const scan_facts& scan, const sought_value& value, value_history& history,
                          placed_findings& out) {
  const buffer_facts* buffer = buffer_with(scan, value.gained, value, true);
  const buffer_facts* const held = buffer ? nullptr : buffer_with(scan, value.held, value, true);
  if (const buffer_facts* untyped = buffer ? nullptr : buffer_with(scan, value.gained, value, false)) {
    remember_untyped(scan, history);
    if (!held && looks_like_floats(*untyped)) buffer = untyped;
  }
  if (!buffer && !held) return;
  if (value.kind == nans && only_handles_markers(scan, history)) return note_markers(scan, history);

  const value_origin arrival =
      held ? value_origin{true, place_in(*held, held->before.of[value.kind]), held} : arrival_of(scan, value);
  const bool may_pass_on = held || !arrival.text.empty() || !buffer->rival.launch.empty();
  if (history.has_reported && may_pass_on) {
    if (history.has_doubted || passes_on(scan, value.kind, history)) return;
    history.has_doubted = true;
    return report_doubtful(scan, held ? *held : *buffer, value, arrival, out);
  }
  scan_facts maker;
  const bool has_maker = value.kind == nans && arrival.source &&
                         find_untyped_maker(*arrival.source, scan.subject.ticket, history, maker);
  if (has_maker && (arrival.is_certain || mirrors(*buffer, *arrival.source))) {
    const std::size_t count = out.size();
    report_values(maker, value, history, out);
    note_reached(maker, value.kind, history);
    if (out.size() > count && !arrival.is_certain) {
      out[count]
          .item.fact("type", "unknown; taken for float, as a later launch has as many NaNs")
          .fact("or", "%s, in launch %llu, if those bits were integers", scan.name.c_str(),
                scan.subject.number);
    }
    if (history.has_reported) return;
  }
  history.has_reported = true;
  if (arrival.is_certain && arrival.source && arrival.source->had_only_literals &&
      history.marked.has(*arrival.source))
    return report_used_marker(scan, held ? *held : *buffer, arrival, out);
  if (arrival.is_certain) return report_arrival(scan, held ? *held : *buffer, value, arrival, out);
  report_making(scan, *buffer, value, arrival, out);
  if (has_maker) {
    out[out.size() - 1].item.fact("or", "%s, which left the bits of a NaN in that input in launch %llu",
                                  maker.name.c_str(), maker.subject.number);
  }
}

/// Launches come in the order in which they were made.
inline void judge_values(const scan_facts& scan, const sought_value& value, value_history& history,
                         placed_findings& out) {
  const std::size_t count = out.size();
  report_values(scan, value, history, out);
  if (out.size() > count || (history.has_reported && passes_on(scan, value.kind, history)))
    note_reached(scan, value.kind, history);
}

CUGUARD_DETAIL_END
