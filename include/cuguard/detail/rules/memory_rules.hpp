// Writes past the end of a buffer, memory that nobody wrote, and pointers that a kernel must not follow.
#pragma once

#include "sanitize_findings.hpp"

CUGUARD_DETAIL_BEGIN

/// Such as "element 1000", "elements 1000 to 1023", or "bytes 16 to 19" where the type is unknown.
inline std::string range_name(u64 first_byte, u64 last_byte, unsigned element) {
  const char* const unit = element > 1 ? "element" : "byte";
  const u64 first = first_byte / element;
  const u64 last = last_byte / element;
  return first == last ? printed("%s %llu", unit, first) : printed("%ss %llu to %llu", unit, first, last);
}

inline void launch_overran(const scan_facts& scan, const buffer_facts& buffer, placed_findings& out) {
  const scan_region& region = buffer.region;
  const value_tally& damage = buffer.after.of[zone_damage];
  const u64 room = region.base + region.size - region.address;
  const u64 once = hashed_number(static_cast<u64>(region.argument), number_of(scan.subject.site));
  placed_finding& found =
      add_finding(out, severity::error, ids::memory_overrun, once,
                  printed("%s wrote past the end of %s, which has room for %llu %s%s",
                          culprit_of(scan).c_str(), argument_name(region).c_str(), room / region.element,
                          region.element > 1 ? "element" : "byte", room / region.element == 1 ? "" : "s"));
  found.allocated = region.allocated;
  finding& item = add_argument(add_launch(found, scan), region.argument, region.member);
  item.fact("written", "%s%s%s", range_name(damage.first(), damage.last, region.element).c_str(),
            damage.last + sizeof(u64) >= room + region.zone ? ", where the red zone ends" : "",
            buffer.before.zone_sum != 0 ? ", some of them by earlier work" : "");
  add_rival(add_buffer(item, region.address, region.base, region.size), buffer);
  item.hint("check the kernel's bounds test: the last block often has threads beyond the data")
      .hint("or the allocation's size, which is in bytes");
}

/// For damage that no guarded launch was seen to do.
inline void found_overrun(const scan_facts& scan, const buffer_facts& buffer, placed_findings& out) {
  const scan_region& region = buffer.region;
  const bool is_launch = scan.subject.purpose == scan_purpose::launch;
  const value_tally& damage = (is_launch ? buffer.before : buffer.after).of[zone_damage];
  const u64 into = region.address - region.base;
  placed_finding& found =
      add_finding(out, severity::error, ids::memory_overrun, number_of(region.allocated),
                  printed("something wrote past the end of a buffer of %llu bytes, before %s%s", region.size,
                          is_launch ? "the launch of " : "this ", scan.name.c_str()));
  found.allocated = region.allocated;
  found.called = scan.subject.place;
  finding& item = is_launch ? found.item.at(scan.file, scan.line, "") : found.item;
  item.fact("written", "%s", range_name(into + damage.first(), into + damage.last, 1).c_str())
      .fact(
          "origin",
          "%sa library, a graph or an unguarded file; or a kernel that had the buffer as const, or through a "
          "pointer in GPU memory",
          scan.has_unwatched_launches ? "a launch that went unwatched, " : "");
  add_launches(add_buffer(item, region.base, region.base, region.size), buffer)
      .hint("check the sizes that such work is given; compute-sanitizer names the instruction");
}

/// Structs have padding that nobody writes, and one word in four billion of random data equals the poison.
inline bool is_unwritten(const buffer_facts& buffer) {
  const value_tally& poison = buffer.after.of[poisoned];
  const scan_region& region = buffer.region;
  if (poison.count == 0 || buffer.after.of[poison_runs].count != 0) return poison.count != 0;
  if (is_floating(region.type) && (!buffer.is_carved || scanned_width(region.type) > 2)) return true;
  const u64 width = scanned_width(region.type);
  const u64 span = poison.last + width - poison.first();
  if (region.type == pointee::record) return span == region.bytes && span == poison.count * width;
  if (poison.count * width < 4) return false;
  const bool is_one_run = span == poison.count * width;
  if (region.type != pointee::integer) {
    constexpr u64 largest_lone_struct = 64;
    if (!is_one_run || (region.bytes <= largest_lone_struct && span != region.bytes)) return false;
  }
  const bool is_at_an_end = poison.first() == 0 || poison.last + width == region.bytes;
  return is_at_an_end || poison.count > (region.bytes >> 22 == 0 ? 0 : 1 + (region.bytes >> 30));
}

inline void copied_unwritten(const scan_facts& scan, const buffer_facts& buffer, placed_findings& out) {
  const scan_region& region = buffer.region;
  const bool leaves_out_padding = region.type == pointee::record && buffer.after.of[poison_runs].count != 0;
  const value_tally& poison = buffer.after.of[leaves_out_padding ? poison_runs : poisoned];
  const u64 width = leaves_out_padding ? 16 : scanned_width(region.type);
  const u64 into = region.address - region.base;
  const u64 last = poison.last + width - 1;
  placed_finding& found =
      add_finding(out, severity::warning, ids::memory_uninitialised, number_of(scan.subject.place),
                  printed("%s brought %llu bytes to the host that were never written", scan.name.c_str(),
                          poison.count * width));
  found.called = scan.subject.place;
  found.allocated = region.allocated;
  const bool has_gaps = poison.count * width != last + 1 - poison.first();
  found.item.fact("unwritten", "%s%s of the allocation", has_gaps ? "some of " : "",
                  range_name(into + poison.first(), into + last, region.element).c_str());
  add_launches(add_buffer(found.item, region.address, region.base, region.size), buffer)
      .hint(buffer.launches.empty()
                ? "check that the kernel or the copy that should fill it is given this buffer"
                : "check that the grid and the kernel's bounds test cover every element")
      .hint("or copy only the part that is in use");
}

/// For a NaN that reaches the host, where launches went unwatched and none was seen to make one.
inline void judge_copied_values(const scan_facts& scan, const buffer_facts& buffer, placed_findings& out) {
  const scan_region& region = buffer.region;
  const value_tally& values = buffer.after.of[nans];
  const bool has_nan = (events_of(scan.subject, buffer) & scan_event::held_nan) != 0 &&
                       !buffer.has_only_literals && values.first() < region.certain;
  if (!has_nan || buffer.launches.empty()) return;
  placed_finding& found =
      add_finding(out, severity::warning, ids::value_nan, hashed("copied"),
                  printed("%s brought a NaN to the host, which a launch that went unwatched may have made",
                          scan.name.c_str()));
  found.called = scan.subject.place;
  found.allocated = region.allocated;
  found.item.fact("type", "%s", pointee_name(region.type))
      .fact("first_index", "%llu", values.first() / scanned_width(region.type))
      .fact("count", "%llu", values.count);
  add_launches(found.item, buffer)
      .hint("check those launches; if no kernel waits, CUDA_LAUNCH_BLOCKING=1 has them watched");
}

/// `is_known` tells whether an overrun of a buffer from the same place has been reported.
inline void judge_memory(const scan_facts& scan, const buffer_facts& buffer, bool is_known,
                         placed_findings& out) {
  const unsigned events = events_of(scan.subject, buffer);
  if ((events & scan_event::zone_was_damaged) != 0 && !is_known && !buffer.rival.is_unfinished)
    found_overrun(scan, buffer, out);
  if ((events & scan_event::zone_written) != 0 && buffer.after.zone_sum != 0 && !buffer.is_rivals)
    launch_overran(scan, buffer, out);
  if ((events & scan_event::poison_copied) != 0 && is_unwritten(buffer)) copied_unwritten(scan, buffer, out);
}

/// `reach` is from the pointer to the end of what the call moves.
inline placed_finding& copy_overran(const char* call, bool is_destination, const argument_facts& pointer,
                                    u64 reach, const source_place* called, placed_findings& out) {
  const u64 end = pointer.base + pointer.size;
  const u64 room = pointer.value < end ? end - pointer.value : 0;
  placed_finding& found = add_finding(
      out, severity::error, ids::memory_overrun, number_of(called),
      printed("%s %s %llu bytes past the end of its %s", call, is_destination ? "writes" : "reads",
              reach - room, is_destination ? "destination" : "source"));
  found.called = called;
  found.allocated = pointer.place;
  add_buffer(found.item.fact("bytes", "%llu, where there is room for %llu", reach, room), pointer.value,
             pointer.base, pointer.size)
      .hint("check the count and the allocation's size, which are both in bytes");
  return found;
}

/// Warnings, since a kernel need not follow each pointer that it is given.
inline void judge_pointer(const scan_facts& launch, const argument_facts& pointer, int device,
                          placed_findings& out) {
  const bool is_freed = pointer.state == argument_state::freed;
  const u64 once = hashed_number(static_cast<u64>(pointer.argument), number_of(launch.subject.site));
  const std::string memory =
      is_freed ? "memory that was freed"
               : printed("memory of device %d, which device %d cannot access", pointer.device, device);
  placed_finding& found = add_finding(
      out, severity::warning, is_freed ? ids::memory_freed : ids::memory_wrong_device, once,
      printed("argument %d of %s points into %s", pointer.argument, launch.name.c_str(), memory.c_str()));
  (is_freed ? found.freed : found.allocated) = pointer.place;
  finding& item = add_argument(add_launch(found, launch), pointer.argument, -1);
  add_buffer(item, pointer.value, pointer.base, pointer.size);
  if (is_freed) {
    if (!pointer.place) item.fact("freed_in", "a file that is not sanitized, or cudaDeviceReset");
    item.hint("free it after its last launch, or pass the buffer that took its place");
  } else {
    item.hint("call cudaSetDevice(%d) before the launch, or allocate the buffer on device %d", pointer.device,
              device)
        .hint("or call cudaDeviceEnablePeerAccess(%d, 0) on device %d, if the two GPUs are peers",
              pointer.device, device);
  }
}

CUGUARD_DETAIL_END
