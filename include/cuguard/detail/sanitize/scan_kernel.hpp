// The sanitizer's one kernel. It is one so that it is loaded once, at the first allocation: loading a kernel
// later could wait for kernels that wait for each other. Only a fill writes to the program's memory.
#pragma once

#include "scan_job.hpp"

CUGUARD_DETAIL_BEGIN_HOT
namespace scanning {

constexpr unsigned piece = sizeof(uint4);

/// A range of memory, and this thread's share of its aligned pieces.
struct thread_share {
  u64 start, end;
  u64 first_piece, step;

  __device__ bool holds(u64 at, unsigned bytes) const { return at >= start && at + bytes <= end; }
};

__device__ inline thread_share share_of(u64 start, u64 bytes, u64 thread, u64 threads) {
  return {start, start + bytes, (start / piece + thread) * piece, threads * piece};
}

template <class Value>
__device__ Value& at_address(u64 address) {
  return *reinterpret_cast<Value*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// For memory that other blocks or the host change.
template <class Value>
__device__ volatile Value& afresh(Value& value) {
  return value;
}

__device__ inline unsigned byte_of(unsigned word, u64 address) { return word >> (address % 4 * 8) & 0xFF; }

/// A thread's values of one class in a row, so that a buffer full of them costs it three atomics.
struct value_run {
  unsigned kind = value_classes;
  u64 count = 0, first = 0, last = 0;

  __device__ void flush(region_tally& tally) {
    if (count == 0) return;
    atomicAdd(&tally.of[kind].count, count);
    atomicMax(&tally.of[kind].inverted_first, ~first);
    atomicMax(&tally.of[kind].last, last);
    count = 0;
  }
  __device__ void add(unsigned of_kind, u64 values, u64 from, u64 to, region_tally& tally) {
    if (of_kind != kind) flush(tally);
    if (count == 0) first = from;
    kind = of_kind;
    count += values;
    last = to;
  }
};

/// The padding between rows becomes zeros, since programs copy it along with the rows.
__device__ inline void fill_with_poison(thread_share share, u64 pitch, u64 row_bytes) {
  for (u64 at = share.first_piece; at < share.end; at += share.step) {
    if (share.holds(at, piece) && (pitch == 0 || (at - share.start) % pitch + piece <= row_bytes)) {
      at_address<uint4>(at) = {poison_word, poison_word, poison_word, poison_word};
      continue;
    }
#pragma unroll 1
    for (u64 byte = at; byte < at + piece; ++byte) {
      if (!share.holds(byte, 1)) continue;
      const bool is_padding = pitch != 0 && (byte - share.start) % pitch >= row_bytes;
      at_address<unsigned char>(byte) =
          static_cast<unsigned char>(is_padding ? 0 : byte_of(poison_word, byte));
    }
  }
}

__device__ inline uint4 zone_piece(u64 at) {
  return {zone_word(at), zone_word(at + 4), zone_word(at + 8), zone_word(at + 12)};
}

__device__ inline bool is_same(uint4 a, uint4 b) {
  return ((a.x ^ b.x) | (a.y ^ b.y) | (a.z ^ b.z) | (a.w ^ b.w)) == 0;
}

__device__ inline void fill_zone(thread_share share) {
  for (u64 at = share.first_piece; at < share.end; at += share.step) {
    if (share.holds(at, piece)) {
      at_address<uint4>(at) = zone_piece(at);
      continue;
    }
#pragma unroll 1
    for (u64 byte = at; byte < at + piece; ++byte) {
      if (share.holds(byte, 1))
        at_address<unsigned char>(byte) = static_cast<unsigned char>(byte_of(zone_word(byte), byte));
    }
  }
}

__device__ inline void tally_zone(thread_share share, u64 origin, region_tally& tally) {
  value_run run;
  u64 sum = 0;
  for (u64 at = share.first_piece; at < share.end; at += share.step) {
    if (share.holds(at, piece) && is_same(at_address<uint4>(at), zone_piece(at))) continue;
#pragma unroll 1
    for (u64 byte = at; byte < at + piece; ++byte) {
      if (!share.holds(byte, 1)) continue;
      const u64 change = at_address<unsigned char>(byte) ^ byte_of(zone_word(byte), byte);
      if (change == 0) continue;
      const u64 weight = (byte - share.start + 1) * 2654435761U;
      sum += change * (weight ^ weight >> 7);
      run.add(zone_damage, 1, byte - origin, byte - origin, tally);
    }
  }
  run.flush(tally);
  if (sum != 0) atomicAdd(&tally.zone_sum, sum);
}

/// Whether an exponent of all ones may be among these words.
__device__ inline bool may_be_special(uint4 words, pointee type) {
  const unsigned high = exponent_mask(type);
  const unsigned low = scanned_width(type) == 2 ? high >> 16 : high;
  const auto lacking = [=](unsigned word) { return ::min(~word & high, ~word & low); };
  return ::min(::min(lacking(words.x), lacking(words.y)), ::min(lacking(words.z), lacking(words.w))) == 0;
}

/// The values in one piece. A piece of nothing but poison is also noted in `runs`.
__device__ inline void tally_piece(u64 at, const thread_share& share, pointee type, u64 pitch, u64 row_bytes,
                                   value_run& values, value_run& runs, region_tally& tally) {
  const unsigned width = scanned_width(type);
  if (share.holds(at, piece)) {
    const uint4 words = at_address<uint4>(at);
    const u64 offset = at - share.start;
    if (!may_be_special(words, type)) return;
    if (is_same(words, {poison_word, poison_word, poison_word, poison_word}) &&
        (pitch == 0 || offset % pitch + piece <= row_bytes)) {
      runs.add(poison_runs, 1, offset, offset, tally);
      values.add(poisoned, piece / width, offset, offset + piece - width, tally);
      return;
    }
  }
#pragma unroll 1
  for (u64 value = at; value < at + piece; value += width) {
    const u64 offset = value - share.start;
    if (!share.holds(value, width) || (pitch != 0 && offset % pitch + width > row_bytes)) continue;
    const value_class kind = classify_value(type, width == 2   ? at_address<unsigned short>(value)
                                                  : width == 4 ? at_address<unsigned>(value)
                                                               : at_address<u64>(value));
    if (kind != value_classes) values.add(kind, 1, offset, offset, tally);
  }
}

/// Several loads are in flight at once, or ordinary numbers would not be read at the memory's speed.
__device__ inline void tally_values(thread_share share, pointee type, u64 pitch, u64 row_bytes,
                                    region_tally& tally) {
  constexpr unsigned batch = 4;
  value_run values;
  value_run runs;
  for (u64 first = share.first_piece; first < share.end; first += batch * share.step) {
    if (first >= share.start && share.holds(first + (batch - 1) * share.step, piece)) {
      bool is_special = false;
#pragma unroll
      for (unsigned i = 0; i < batch; ++i)
        is_special |= may_be_special(at_address<uint4>(first + i * share.step), type);
      if (!is_special) continue;
    }
#pragma unroll 1
    for (u64 at = first; at < first + batch * share.step && at < share.end; at += share.step)
      tally_piece(at, share, type, pitch, row_bytes, values, runs, tally);
  }
  values.flush(tally);
  runs.flush(tally);
}

constexpr unsigned tally_words = sizeof(region_tally) / sizeof(u64);

__device__ inline u64* words_of(region_tally* tallies) { return reinterpret_cast<u64*>(tallies); }

/// Adds a block's tallies to those of the grid.
__device__ inline void merge_tallies(region_tally* own, region_tally* all, unsigned regions) {
  for (unsigned i = threadIdx.x; i < regions * tally_words; i += scan_threads) {
    const u64 word = words_of(own)[i];
    const unsigned member = i % tally_words;
    const bool is_sum = member % 3 == 0 || member >= 3 * value_classes;
    if (word != 0 && is_sum) atomicAdd(words_of(all) + i, word);
    if (word != 0 && !is_sum) atomicMax(words_of(all) + i, word);
  }
}

constexpr unsigned no_record = ~0U;

/// A record for events that have not been logged before. If the log is full, they may be logged later.
__device__ inline unsigned reserve_record(scan_scratch& scratch, scan_log& log, u64 hash) {
  u64& logged = scratch.logged[(hash >> 32) % remembered_events];
  if (atomicExch(&logged, hash) == hash) return no_record;
  const unsigned record = atomicAdd(&scratch.next_record, 1U) % log_records;
  if (afresh(log.states[record]) == record_free) {
    afresh(log.states[record]) = record_in_writing;
    return record;
  }
  atomicExch(&logged, u64{0});
  afresh(log.has_overflowed) = 1;
  return no_record;
}

__device__ inline void take_sample(scanned_region& out, u64 start, u64 bytes, const value_tally& found) {
  const u64 from = (start + (found.first() < 64 ? 0 : found.first() - 64)) / 8 * 8;
#pragma unroll 1
  for (unsigned i = 0; i < sample_words; ++i) {
    const u64 at = from + u64{4} * i;
    out.sample[i] = found.count != 0 && at >= start && at + 4 <= start + bytes ? at_address<unsigned>(at) : 0;
  }
}

/// What the threads of a block share.
struct block_state {
  region_tally before[most_regions], after[most_regions];
  unsigned events[most_regions];
  unsigned record;
  bool is_last, needs_inputs;
};

/// The last block of the scan after a launch logs what has changed, and leaves the lane ready for the next.
__device__ __forceinline__ void conclude(const scan_job& job, lane_tallies& lane, block_state& state) {
  const unsigned own = threadIdx.x;
  for (unsigned i = own; i < job.region_count * tally_words; i += scan_threads) {
    words_of(state.before)[i] = atomicExch(words_of(lane.before) + i, u64{0});
    words_of(state.after)[i] = atomicExch(words_of(lane.after) + i, u64{0});
  }
  __syncthreads();
  if (own < job.region_count) {
    state.events[own] =
        events_of(job.subject.purpose, job.subject.wants_nans, job.subject.wants_infinities,
                  job.regions[own].type, job.regions[own].is_written, state.before[own], state.after[own]);
  }
  __syncthreads();
  if (own == 0) {
    unsigned all = 0;
    u64 hash = job.key;
#pragma unroll 1
    for (unsigned i = 0; i < job.region_count; ++i) {
      all |= state.events[i];
      hash = (hash ^ state.events[i]) * 0x9E3779B97F4A7C15ULL;
    }
    lane.finished_blocks = 0;
    state.needs_inputs = (all & scan_event::of_values) != 0;
    state.record = all != 0 && !job.only_clears ? reserve_record(*job.scratch, *job.log, hash) : no_record;
  }
  __syncthreads();
  if (state.record != no_record) {
    for (unsigned i = 0; state.needs_inputs && i < job.region_count; ++i) {
      if (job.regions[i].time != scan_time::on_demand) continue;
      tally_values(share_of(job.regions[i].address, job.regions[i].bytes, own, scan_threads),
                   job.regions[i].type, 0, 0, state.before[i]);
    }
    __syncthreads();
    scan_record& record = job.log->records[state.record];
    if (own < job.region_count) {
      scanned_region& out = record.regions[own];
      out.region = job.regions[own];
      out.before = state.before[own];
      out.after = state.after[own];
      take_sample(out, job.regions[own].address, job.regions[own].bytes, state.after[own].of[nans]);
    }
    if (own == 0) record.subject = job.subject;
    if (own == 0) record.region_count = job.region_count;
    __threadfence_system();
    __syncthreads();
    if (own == 0) {
      afresh(job.log->states[state.record]) = record_ready;
      __threadfence_system();
      afresh(job.log->has_news) = 1;
      __threadfence_system();
    }
  }
  if (own == 0) afresh(job.log->finished[job.lane]) = job.subject.ticket;
}

__device__ __forceinline__ void fill(const scan_job& job, u64 thread, u64 threads) {
  const scan_region& region = job.regions[0];
  fill_with_poison(share_of(region.address, region.bytes, thread, threads), job.pitch, job.row_bytes);
  fill_zone(share_of(region.base + region.size, region.zone, thread, threads));
}

/// The host cancels and then looks for blocks that are filling; a block says so and then looks for a
/// cancellation. So one of them sees the other.
__device__ __forceinline__ void fill_unless_cancelled(const scan_job& job, u64 thread, u64 threads) {
  if (job.regions[0].bytes == 0) return;
  bool is_wanted = false;
  if (threadIdx.x == 0) {
    afresh(job.log->is_filling[blockIdx.x]) = 1;
    __threadfence_system();
    is_wanted = afresh(job.log->cancelled) < job.subject.ticket;
  }
  if (__syncthreads_or(is_wanted)) fill(job, thread, threads);
  __threadfence_system();
  __syncthreads();
  if (threadIdx.x == 0) afresh(job.log->is_filling[blockIdx.x]) = 0;
}

__device__ __forceinline__ void run_job(const scan_job& job) {
  const u64 thread = u64{blockIdx.x} * scan_threads + threadIdx.x;
  const u64 threads = u64{gridDim.x} * scan_threads;
  if (job.pass == scan_pass::fill && job.lane == scan_lanes)
    return fill_unless_cancelled(job, thread, threads);
  if (job.pass == scan_pass::fill)
    fill(job, thread, threads);  // and then it ends as a scan of no region does

  __shared__ block_state state;
  for (unsigned i = threadIdx.x; i < job.region_count * tally_words; i += scan_threads)
    words_of(state.after)[i] = 0;
  __syncthreads();
  for (unsigned i = 0; i < job.region_count; ++i) {
    const u64 address = job.regions[i].address;
    const scan_time time = job.regions[i].time;
    if (time == scan_time::around || (time == scan_time::before && job.pass == scan_pass::before)) {
      tally_values(share_of(address, job.regions[i].bytes, thread, threads), job.regions[i].type, job.pitch,
                   job.row_bytes, state.after[i]);
    }
    if (job.regions[i].zone != 0) {
      tally_zone(share_of(job.regions[i].base + job.regions[i].size, job.regions[i].zone, thread, threads),
                 address, state.after[i]);
    }
  }
  __syncthreads();
  lane_tallies& lane = job.scratch->lanes[job.lane];
  merge_tallies(state.after, job.pass == scan_pass::before ? lane.before : lane.after, job.region_count);
  if (job.pass == scan_pass::before) return;

  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) state.is_last = atomicAdd(&lane.finished_blocks, 1U) == gridDim.x - 1;
  __syncthreads();
  if (state.is_last) conclude(job, lane, state);
}

}  // namespace scanning
CUGUARD_DETAIL_END_HOT

// Outside the hidden namespace, of which g++ warns in the stub that nvcc writes.
static __global__ void __launch_bounds__(cuguard::detail::scan_threads, cuguard::detail::scan_blocks)
    cuguard_scan(const cuguard::detail::scan_job job) {
  cuguard::detail::scanning::run_job(job);
}

#if !defined(__CUDA_ARCH__)
static const cuguard::detail::scan_kernel_registration cuguard_scan_registration(
    reinterpret_cast<const void*>(&cuguard_scan));
#endif
