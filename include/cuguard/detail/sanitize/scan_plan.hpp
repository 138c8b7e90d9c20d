// Which memory is scanned around a launch. It makes no runtime call.
//
// A pointer says where a buffer starts, and not where it ends. In an allocation that holds several, the end
// is taken to be the next place to which any launch has pointed, unless this launch is seen to reach further:
// an earlier one may have worked on a chunk of the same buffer.
#pragma once

#include "../facts/parameters.hpp"
#include "allocation_table.hpp"

CUGUARD_DETAIL_BEGIN

/// The memory that is scanned for one launch, copy, allocation or free, and what its scans have found.
struct scan_job {
  u64 key;               ///< stands for the site and its buffers
  u64 pitch, row_bytes;  ///< as in a scan_order
  u64 began;             ///< a ticket from just before the first scan of a launch
  scan_subject subject;
  unsigned region_count;
  scan_region regions[most_regions];
  list<scanned_region> found;
};

/// What a launch shows of the number of elements that it works on.
struct launch_reach {
  static constexpr unsigned most_lengths = 8;
  u64 threads = 0, block_threads = 0;
  u64 lengths[most_lengths] = {};  ///< its integer arguments
  unsigned length_count = 0;

  void add_length(u64 length) {
    if (length > 1 && length >> 40 == 0 && length_count < most_lengths) lengths[length_count++] = length;
  }

  /// One for each thread, less those of the last block that a length leaves idle.
  u64 elements() const {
    for (unsigned i = 0; i < length_count; ++i) {
      if (lengths[i] <= threads && lengths[i] + block_threads > threads && 2 * lengths[i] > threads)
        return lengths[i];
    }
    return threads;
  }
};

/// The bytes from `offset` on that the threads account for, or a length or a product of two that ends exactly
/// where a buffer does.
inline u64 covered_bytes(const allocation& home, u64 offset, unsigned stride, const launch_reach& reach) {
  const u64 room = home.size - offset;
  u64 covered = reach.elements() < room / stride ? reach.elements() * stride : room;
  for (unsigned i = 0; i < reach.length_count && covered < room; ++i) {
    for (unsigned j = 0; j <= i; ++j) {
      const u64 factor = j == i ? 1 : reach.lengths[j];
      if (reach.lengths[i] > room / stride / factor) continue;
      const u64 bytes = reach.lengths[i] * factor * stride;
      if (bytes > covered && home.is_boundary(offset + bytes)) covered = bytes;
    }
  }
  return covered;
}

/// Collects a launch's pointers into a job.
class scan_plan {
 public:
  scan_plan(scan_job& job, bool checks_zones) : job_(job), checks_zones_(checks_zones) {}

  /// `member` is as in a scan_region. False if the job is full.
  bool add(allocation& home, u64 address, const parameter& declared, int argument, int member) {
    if (address - home.base >= home.size) return true;
    const bool is_written = member >= 0 || !declared.is_const;
    buffer_start& start = home.add_start(address - home.base);
    start.note({job_.subject.site, job_.subject.ticket, job_.subject.lane, is_written});
    if (member < 0) {
      start.type = declared.type;
      start.element = declared.element;
    } else if (start.type == pointee::unknown && start.offset == 0 && is_floating(home.declared)) {
      start.type = home.declared;
      start.element = static_cast<unsigned char>(scanned_width(home.declared));
    }
    unsigned at = 0;
    while (at < job_.region_count && job_.regions[at].address != address) ++at;
    if (at == most_regions) return false;
    if (at < job_.region_count && (job_.regions[at].is_written || !is_written)) return true;
    if (at == job_.region_count) ++job_.region_count;
    scan_region& region = job_.regions[at] = region_of(home, address);
    region.type = start.type;
    region.element = start.element;
    region.is_type_inferred = member >= 0 && is_floating(start.type);
    region.is_written = is_written;
    region.argument = static_cast<short>(argument);
    region.member = static_cast<short>(member);
    homes_[at] = &home;
    strides_[at] = member < 0 ? declared.stride : start.element;
    return true;
  }

  /// After the last pointer. False if the launch can change nothing that is watched.
  bool finish(const launch_reach& reach) {
    for (unsigned i = 0; i < job_.region_count; ++i) measure(i, reach);
    bool has_work = false;
    for (unsigned i = 0; i < job_.region_count; ++i) {
      scan_region& region = job_.regions[i];
      schedule(i);
      job_.key = hashed_number(reinterpret_cast<std::size_t>(region.allocated), job_.key);
      has_work = has_work || region.zone != 0 || region.time == scan_time::around;
    }
    return has_work;
  }

  /// Keeps the allocations from being freed while they are scanned, or lets go of them.
  void change_pins(int change) const {
    for (unsigned i = 0; i < job_.region_count; ++i) homes_[i]->pins += change;
  }

  static scan_region region_of(const allocation& home, u64 address) {
    scan_region region{};
    region.address = address;
    region.base = home.base;
    region.size = home.size;
    region.serial = home.serial;
    region.allocated = home.allocated;
    region.element = 1;
    return region;
  }

 private:
  void measure(unsigned index, const launch_reach& reach) {
    scan_region& region = job_.regions[index];
    const allocation& home = *homes_[index];
    const u64 offset = region.address - home.base;
    std::size_t next = home.start_after(offset);
    const auto distance = [&] {
      return (next < home.starts.size() ? home.starts[next].offset : home.size) - offset;
    };
    region.covered = covered_bytes(home, offset, strides_[index], reach);
    region.bytes = distance() > region.covered ? distance() : region.covered;
    while (distance() < region.bytes && home.starts[next].type == region.type) ++next;
    region.certain = distance() < region.bytes ? distance() : region.bytes;
    if (!region.is_written) region.bytes = region.certain;
    for (unsigned i = 0; i < job_.region_count; ++i) {
      const scan_region& other = job_.regions[i];
      const bool ends_it = other.type != region.type || (other.is_written && !region.is_written);
      if (ends_it && other.address > region.address && other.address - region.address < region.bytes)
        region.bytes = other.address - region.address;
    }
  }

  /// Of the pointers into one allocation, the last that may be written answers for the red zone.
  void schedule(unsigned index) {
    scan_region& region = job_.regions[index];
    bool is_last = true;
    bool is_overwritten = false;
    for (unsigned i = 0; i < job_.region_count; ++i) {
      const scan_region& other = job_.regions[i];
      if (!other.is_written || other.base != region.base) continue;
      is_last = is_last && other.address <= region.address;
      is_overwritten = is_overwritten || region.address - other.address < other.bytes;
    }
    if (checks_zones_ && region.is_written && is_last && homes_[index]->has_zone)
      region.zone = homes_[index]->slack;
    const bool has_values =
        job_.subject.wants_nans || (job_.subject.wants_infinities && is_floating(region.type));
    const bool is_aligned = region.address % scanned_width(region.type) == 0;
    if (!has_values || !is_aligned || region.type == pointee::integer || !homes_[index]->is_scanned) return;
    region.time = region.is_written ? scan_time::around
                  : is_overwritten  ? scan_time::before
                                    : scan_time::on_demand;
  }

  scan_job& job_;
  bool checks_zones_;
  allocation* homes_[most_regions] = {};
  unsigned strides_[most_regions] = {};
};

CUGUARD_DETAIL_END
