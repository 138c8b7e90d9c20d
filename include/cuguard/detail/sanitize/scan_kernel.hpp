// The sanitizer's one kernel. It is one so that it is loaded once, at the first allocation: loading a kernel
// later could wait for kernels that wait for each other. Only a fill writes to the program's memory.
#pragma once

#include "scan_order.hpp"

CUGUARD_DETAIL_BEGIN_HOT
namespace scanning {

constexpr unsigned piece = sizeof(uint4);
constexpr unsigned whole_warp = ~0U;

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

/// A thread's values of one class in a row, so that a buffer full of them costs its warp three atomics.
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
  /// All threads of the warp call this. Those with the same class flush together.
  __device__ void finish(region_tally& tally) {
    while (const unsigned unflushed = __ballot_sync(whole_warp, count != 0)) {
      const unsigned chosen = __shfl_sync(whole_warp, kind, __ffs(static_cast<int>(unflushed)) - 1);
      const bool joins = count != 0 && kind == chosen;
      value_run all{chosen, joins ? count : 0, joins ? first : ~u64{0}, joins ? last : 0};
#pragma unroll 1
      for (int distance = scan_threads / 2; distance != 0; distance /= 2) {
        all.count += __shfl_xor_sync(whole_warp, all.count, distance);
        all.first = ::min(all.first, __shfl_xor_sync(whole_warp, all.first, distance));
        all.last = ::max(all.last, __shfl_xor_sync(whole_warp, all.last, distance));
      }
      if (threadIdx.x == 0) all.flush(tally);
      if (joins) count = 0;
    }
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
  run.finish(tally);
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
  values.finish(tally);
  runs.finish(tally);
}

/// The host withdraws an order and then looks whether it has begun; the first block says that it has begun
/// and then looks for a withdrawal. So one of them sees the other. The other blocks follow the first. One
/// thread of each block asks.
__device__ __forceinline__ bool is_wanted(const scan_order& order) {
  scan_scratch& scratch = *order.scratch;
  if (atomicMax(&scratch.begun, order.number) < order.number) {
    afresh(order.answer->begun) = order.number;
    __threadfence_system();
    afresh(scratch.is_wanted) = afresh(order.answer->withdrawn) < order.number;
    __threadfence();
    afresh(scratch.decided) = order.number;
  }
  while (afresh(scratch.decided) != order.number) {
  }
  __threadfence();
  return afresh(scratch.is_wanted) != 0;
}

__device__ inline void take_sample(unsigned* sample, u64 start, u64 bytes, const value_tally& found) {
  const u64 from = (start + (found.first() < 64 ? 0 : found.first() - 64)) / 8 * 8;
  const u64 at = from + u64{4} * threadIdx.x;
  sample[threadIdx.x] = at >= start && at + 4 <= start + bytes ? at_address<unsigned>(at) : 0;
}

/// The last block hands the tallies to the host.
__device__ __forceinline__ void answer(const scan_order& order) {
  static_assert(sample_words == scan_threads);
  region_tally* const tallies = order.scratch->tallies;
  for (unsigned i = 0; i < order.range_count; ++i) {
    const volatile value_tally& found = tallies[i].of[nans];
    if (found.count == 0) continue;
    take_sample(order.answer->samples[i], order.ranges[i].address, order.ranges[i].bytes,
                {found.count, found.inverted_first, found.last});
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < order.range_count * sizeof(region_tally) / sizeof(u64);
       i += scan_threads)
    reinterpret_cast<u64*>(order.answer->tallies)[i] =
        atomicExch(reinterpret_cast<u64*>(tallies) + i, u64{0});
  if (threadIdx.x != 0) return;
  order.scratch->finished_blocks = 0;
  order.answer->finished = order.number;
}

__device__ __forceinline__ void carry_out(const scan_order& order) {
  if (__syncthreads_or(threadIdx.x == 0 && is_wanted(order)) == 0) return;
  const u64 thread = u64{blockIdx.x} * scan_threads + threadIdx.x;
  const u64 threads = u64{gridDim.x} * scan_threads;
  for (unsigned i = 0; i < order.range_count; ++i) {
    const u64 address = order.ranges[i].address;
    const thread_share values = share_of(address, order.ranges[i].bytes, thread, threads);
    const thread_share zone = share_of(order.ranges[i].zone_address, order.ranges[i].zone, thread, threads);
    if (order.is_fill) {
      fill_with_poison(values, order.pitch, order.row_bytes);
      fill_zone(zone);
      continue;
    }
    region_tally& tally = order.scratch->tallies[i];
    if (values.end != values.start)
      tally_values(values, order.ranges[i].type, order.pitch, order.row_bytes, tally);
    if (zone.end != zone.start) tally_zone(zone, address, tally);
  }
  __threadfence();
  __syncthreads();
  const bool is_last = threadIdx.x == 0 && atomicAdd(&order.scratch->finished_blocks, 1U) == gridDim.x - 1;
  __threadfence();
  if (__syncthreads_or(is_last) != 0) answer(order);
}

}  // namespace scanning
CUGUARD_DETAIL_END_HOT

// Under -G a copy of the parameter would outgrow the default stack, and a larger one takes memory and a wait.
#if defined(__NVCC__) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
#define CUGUARD_DETAIL_IN_PLACE __grid_constant__
#else
#define CUGUARD_DETAIL_IN_PLACE
#endif

// Outside the hidden namespace, of which g++ warns in the stub that nvcc writes.
static __global__ void __launch_bounds__(cuguard::detail::scan_threads)
    cuguard_scan(CUGUARD_DETAIL_IN_PLACE const cuguard::detail::scan_order order) {
  cuguard::detail::scanning::carry_out(order);
}

#if !defined(__CUDA_ARCH__)
static const cuguard::detail::scan_kernel_registration cuguard_scan_registration(
    reinterpret_cast<const void*>(&cuguard_scan));
#endif
