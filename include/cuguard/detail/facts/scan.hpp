// What the sanitizer's scan kernel is asked, and what it answers.
#pragma once

#include "../config.hpp"

CUGUARD_DETAIL_BEGIN_HOT

using u64 = unsigned long long;

/// What a pointer points to. A record is a class of the program's own, whose members are unknown.
enum class pointee : unsigned char { unknown, record, integer, f16, bf16, f32, f64 };

CUGUARD_DETAIL_HOST_DEVICE inline bool is_floating(pointee type) { return type >= pointee::f16; }

/// Memory that holds no floats is read in words.
CUGUARD_DETAIL_HOST_DEVICE inline unsigned scanned_width(pointee type) {
  return type == pointee::f64 ? 8 : type == pointee::f16 || type == pointee::bf16 ? 2 : 4;
}

/// Each 16 bits of new memory: a NaN in half, bf16, float and double, and no common integer. In double it is
/// a signalling one, so arithmetic changes it even though it keeps the payload.
constexpr unsigned poison_word = 0x7FF37FF3;

/// A red zone holds moderate numbers in every float type, which arithmetic changes. They depend on the
/// address, so that one zone copied onto another shows too.
CUGUARD_DETAIL_HOST_DEVICE inline unsigned zone_word(u64 address) {
  const unsigned mixed = static_cast<unsigned>(address / 4) * 2654435761U;
  return 0x3F803F80U | ((mixed ^ (mixed >> 9)) >> 9 & 0x007F007FU);
}

enum value_class : unsigned char {
  nans,          ///< with the bits that arithmetic and conversions give
  literal_nans,  ///< with those of NAN, which programs also use as a marker
  odd_nans,      ///< with any others: as likely a negative integer, or a part of a wider number
  infinities,
  poisoned,
  poison_runs,  ///< aligned pieces of 16 bytes that are all poison
  zone_damage,
  value_classes,
};

CUGUARD_DETAIL_HOST_DEVICE inline bool is_usual_float_nan(unsigned bits) {
  const bool is_widened = bits == 0x7FFF0000 || bits == 0x7FFFE000;
  const bool is_converted_poison = bits == 0x7FF30000 || bits == 0x7FFE6000 || bits == 0x7FDBFF9B;
  return bits == 0x7FFFFFFF || (bits & 0x7FFFFFFF) == 0x7FC00000 || is_widened || is_converted_poison;
}

/// Arithmetic in double keeps the payload of a NaN.
CUGUARD_DETAIL_HOST_DEVICE inline bool is_double_from_poison(unsigned high_word) {
  return (high_word & 0x7FFFFFFF) == 0x7FFB7FF3 || (high_word & 0x7FFFFFFF) == 0x7FFE6FFE;
}

CUGUARD_DETAIL_HOST_DEVICE inline bool is_usual_double_nan(unsigned high_word) {
  return high_word == 0x7FFFFFFF || (high_word & 0x7FFFFFFF) == 0x7FF80000 ||
         is_double_from_poison(high_word);
}

/// The exponent's bits among the highest 32 of a value.
CUGUARD_DETAIL_HOST_DEVICE inline unsigned exponent_mask(pointee type) {
  return type == pointee::f64 ? 0x7FF00000 : type == pointee::f16 ? 0x7C000000 : 0x7F800000;
}

/// `value_classes` for an ordinary number.
CUGUARD_DETAIL_HOST_DEVICE inline value_class classify_value(pointee type, u64 bits) {
  const unsigned width = scanned_width(type);
  const u64 aligned = bits << (64 - 8 * width);
  const auto high = static_cast<unsigned>(aligned >> 32);
  if (aligned == (poison_word * 0x100000001ULL) << (64 - 8 * width)) return poisoned;
  if (type == pointee::integer) return value_classes;
  if (!is_floating(type)) return is_usual_float_nan(high) || is_usual_double_nan(high) ? nans : value_classes;
  const unsigned exponent = exponent_mask(type);
  if ((high & exponent) != exponent) return value_classes;
  if (aligned << 1 == u64{exponent} << 33) return infinities;
  if (high == (exponent | exponent >> 1)) return literal_nans;
  if (type == pointee::f16) return high == 0x7FFF0000 || (high & 0x7FFF0000) == 0x7E000000 ? nans : odd_nans;
  return (type == pointee::f64 ? is_usual_double_nan(high) : is_usual_float_nan(high)) ? nans : odd_nans;
}

/// Places are in bytes from the region's address. It starts as zeros, and the GPU only adds and takes maxima.
struct value_tally {
  u64 count, inverted_first, last;

  CUGUARD_DETAIL_HOST_DEVICE u64 first() const { return ~inverted_first; }
};

struct region_tally {
  value_tally of[value_classes];
  u64 zone_sum;  ///< changes with the content of a damaged zone
};

enum class scan_time : unsigned char {
  never,
  around,     ///< before and after the launch
  before,     ///< an input that the launch may overwrite through another pointer
  on_demand,  ///< an input, read only to explain what an output has gained
};

struct source_place;
struct launch_site;

/// The memory behind one pointer.
struct scan_region {
  u64 address, bytes;
  u64 base, size;  ///< of its allocation, as the program asked for it
  unsigned zone;   ///< the bytes after the allocation that are to be checked
  pointee type;
  scan_time time;
  bool is_written;
  bool is_type_inferred;  ///< from the allocation or an earlier launch
  u64 certain;            ///< the bytes before any other type is known to start
  u64 covered;            ///< the bytes that the launch's grid or a length among its arguments accounts for
  u64 serial;
  source_place* allocated;
  short argument;         ///< from 1
  short member;           ///< the pointer's place in a struct, in bytes; -1 for an argument of its own
  unsigned char element;  ///< its size in bytes; 1 where it is unknown
};

enum class scan_purpose : unsigned char { launch, copy, allocation, release };

struct launch_shape {
  unsigned grid[3], block[3];
};

/// What the scans were made for.
struct scan_subject {
  const launch_site* site;                ///< of a launch
  const source_place* place;              ///< of a copy, a free, or a launch whose line says little
  u64 number, repeat;                     ///< of the launch: in the process, and from its site
  u64 ticket;                             ///< orders all scans
  u64 settled;                            ///< the scans up to this ticket had ended when this one was planned
  u64 lane;                               ///< stands for the stream and the thread
  short nan_argument, infinite_argument;  ///< a number that was passed by value, from 1; or 0
  short nan_member_argument;              ///< a struct in which a word has the bits of a NaN
  short unseen_argument;                  ///< one that leads to memory which is not scanned
  launch_shape shape;
  scan_purpose purpose;
  bool wants_nans, wants_infinities;
  bool is_late;  ///< the scan after the launch had to wait for a later call of the program's
};

constexpr unsigned most_regions = 24;
constexpr unsigned sample_words = 32;

struct scanned_region {
  scan_region region;
  region_tally before, after;
  unsigned sample[sample_words];  ///< the words around the first NaN
};

CUGUARD_DETAIL_END_HOT
