// Loads, stores, atomics and address spaces. The injected store faults act here.
#include "ptx/decoder.hpp"
#include "ptx/thread.hpp"
#include "support.hpp"

namespace sim::ptx {
namespace {

u64 window_of(space where) {
  return where == space::shared ? shared_window : where == space::local ? local_window : 0;
}

space space_of(u64 generic_address) {
  const u64 window = generic_address >> 32 << 32;
  return window == shared_window ? space::shared : window == local_window ? space::local : space::global;
}

// A copy of constant size compiles to one move.
u64 read_bytes(const char* from, u32 size) {
  u64 value = 0;
  switch (size) {
    case 4:
      std::memcpy(&value, from, 4);
      break;
    case 8:
      std::memcpy(&value, from, 8);
      break;
    default:
      std::memcpy(&value, from, size);
  }
  return value;
}

void write_bytes(char* to, u64 value, u32 size) {
  switch (size) {
    case 4:
      std::memcpy(to, &value, 4);
      break;
    case 8:
      std::memcpy(to, &value, 8);
      break;
    default:
      std::memcpy(to, &value, size);
  }
}

/// Notes a store for the faults that act later, and returns the value to write.
u64 under_fault(thread& t, const instruction& i, u64 address, u64 value) {
  block& group = *t.group;
  if (group.launch.fault == store_fault::none) return value;
  if ((i.where == space::generic ? space_of(address) : i.where) != space::global) return value;
  group.last_store = {address, i.as.bytes()};
  if (address >= group.highest_store.address) group.highest_store = group.last_store;
  if (group.launch.fault == store_fault::zero) return 0;
  // All ones is a NaN in every format, packed pairs included.
  return group.launch.fault == store_fault::nan && i.stores_float ? ~u64{0} >> (65 - 8 * i.as.bytes())
                                                                  : value;
}

/// A thread that waits yields here, since a loop with a barrier or a vote in it never uses up its turn.
void note_poll(thread& t, const instruction& i, u64 address, u64 value) {
  block& group = *t.group;
  if (group.pauses != pausing::when_waiting) return;
  if ((i.where == space::generic ? space_of(address) : i.where) != space::global) return;
  group.polling.note_read(address, value);
  if (group.polling.is_waiting()) t.status = state::yielded;
}

void load(thread& t, const instruction& i) {
  const u32 size = i.as.bytes();
  const u64 address = t.read(i.in[0]);
  const char* from = locate(t, i.where, address, size * i.count);
  if (i.may_poll) note_poll(t, i, address, read_bytes(from, size));
  for (std::size_t at = 0; at < i.count; ++at) {
    const u64 value = read_bytes(from + at * size, size);
    t.regs[i.out[at]] = i.as.is_signed() ? extend(value, i.as) : value;
  }
}

void store(thread& t, const instruction& i) {
  const u32 size = i.as.bytes();
  const u64 address = t.read(i.in[0]);
  char* to = locate(t, i.where, address, size * i.count);
  for (std::size_t at = 0; at < i.count; ++at) {
    write_bytes(to + at * size, under_fault(t, i, address + at * size, t.read(i.in[at + 1])), size);
  }
}

enum class atomic { add, exchange, compare_swap, min, max, bit_and, bit_or, bit_xor, increment, decrement };

u64 atomic_float_sum(u64 old, u64 added, type as) {
  u64 packed = 0;
  for (unsigned shift = 0; shift < 16U * as.lanes; shift += 16) {
    packed |= from_double(to_double(old >> shift, as) + to_double(added >> shift, as), as) << shift;
  }
  return packed;
}

u64 atomic_result(const instruction& i, u64 old, u64 b, u64 c) {
  if (i.as.is_float()) return atomic_float_sum(old, b, i.as);
  old = extend(old, i.as);
  b = extend(b, i.as);
  const bool old_is_less = i.as.is_signed() ? static_cast<s64>(old) < static_cast<s64>(b) : old < b;
  switch (static_cast<atomic>(i.operation)) {
    case atomic::add:
      return old + b;
    case atomic::exchange:
      return b;
    case atomic::compare_swap:
      return old == b ? c : old;
    case atomic::min:
      return old_is_less ? old : b;
    case atomic::max:
      return old_is_less ? b : old;
    case atomic::bit_and:
      return old & b;
    case atomic::bit_or:
      return old | b;
    case atomic::bit_xor:
      return old ^ b;
    case atomic::increment:
      return old_is_less ? old + 1 : 0;
    default:
      return old == 0 || old > b ? b : old - 1;
  }
}

void read_modify_write(thread& t, const instruction& i) {
  const u64 address = t.read(i.in[0]);
  char* place = locate(t, i.where, address, i.as.bytes());
  const u64 old = read_bytes(place, i.as.bytes());
  const u64 updated = atomic_result(i, old, t.read(i.in[1]), t.read(i.in[2]));
  write_bytes(place, under_fault(t, i, address, updated), i.as.bytes());
  t.write(i, old);
  note_poll(t, i, address, old);
}

void to_generic(thread& t, const instruction& i) {
  const u64 address = t.read(i.in[0]);
  t.write(i, i.where == space::global ? address : window_of(i.where) + low_bits(address, 32));
}

void from_generic(thread& t, const instruction& i) { t.write(i, t.read(i.in[0]) - window_of(i.where)); }
void is_in_space(thread& t, const instruction& i) { t.write(i, space_of(t.read(i.in[0])) == i.where); }

void take_space_and_hints(statement& s) {
  if (s.take_one({"global", "const"}) >= 0) s.result.where = space::global;
  if (s.take_one({"shared", "shared::cta"}) >= 0) s.result.where = space::shared;
  if (s.take_one({"local", "param", "param::entry", "param::func"}) >= 0) s.result.where = space::local;
  s.result.may_poll = s.take_one({"volatile", "relaxed", "acquire", "cv"}) >= 0;
  // Ordering, scope and cache hints cannot change a value while one thread runs at a time.
  s.take_one({"weak", "release", "acq_rel"});
  s.take_one({"cta", "cluster", "gpu", "sys"});
  s.take_one({"ca", "cg", "cs", "lu", "wb", "wt"});
  s.take("nc");
  s.take("noftz");
  if (s.take("v2")) s.result.count = 2;
  if (s.take("v4")) s.result.count = 4;
}

bool decode_atomic(statement& s) {
  const int operation = s.take_one({"add", "exch", "cas", "min", "max", "and", "or", "xor", "inc", "dec"});
  if (s.result.count != 1 || (s.result.as.is_float() && operation != 0)) return false;
  s.result.stores_float = s.result.as.is_float();
  if (s.name == "atom") return s.emit_plain(read_modify_write, operation);
  s.read_sources(0, s.result.as);
  return s.emit(read_modify_write, operation);
}

}  // namespace

char* locate_global(block& group, u64 address, u32 size) {
  group.global_bytes += size;
  const auto holds = [&](const region& r) {
    return address - r.address < r.size && address - r.address + size <= r.size;
  };
  for (const region& recent : group.recent_regions) {
    if (holds(recent)) return recent.storage + (address - recent.address);
  }
  const region found = group.launch.find_region(address);
  require(holds(found), cudaErrorIllegalAddress);
  group.recent_regions[group.regions_found++ % group.recent_regions.size()] = found;
  return found.storage + (address - found.address);
}

char* locate(thread& t, space where, u64 address, u32 size) {
  require((address & (size - 1)) == 0, cudaErrorMisalignedAddress);
  if (where == space::generic) where = space_of(address);
  if (where == space::global) return locate_global(*t.group, address, size);
  const u64 offset = low_bits(address, 32);
  const bool shared = where == space::shared;
  require(offset + size <= (shared ? t.group->shared.size() : t.local_size), cudaErrorIllegalAddress);
  return (shared ? t.group->shared.data() : t.local.data()) + offset;
}

bool decode_memory(statement& s) {
  if (index_of(s.name, {"ld", "ldu", "st", "atom", "red", "cvta", "isspacep"}) < 0) return false;
  take_space_and_hints(s);
  if (s.name == "ld" || s.name == "ldu") return s.emit_plain(load);
  if (s.name == "cvta") return s.emit_plain(s.take("to") ? from_generic : to_generic);
  if (s.name == "isspacep") return s.emit_plain(is_in_space);
  if (s.name != "st") return decode_atomic(s);
  s.read_sources(0, s.result.as);
  s.result.stores_float = s.result.as.is_float() || s.names.holds_float(s.result.in[1].reg);
  return s.emit(store);
}

}  // namespace sim::ptx
