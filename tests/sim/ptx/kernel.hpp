// A kernel decoded for running, with the device functions that it calls.
#pragma once

#include <functional>

#include "ptx/program.hpp"

namespace sim::ptx {

struct thread;
struct instruction;
using handler = void (*)(thread&, const instruction&);

constexpr u32 zero_register = 0;   // always 0
constexpr u32 frame_register = 1;  // the local address of the running function's frame
constexpr u32 sink_register = 2;   // takes results that nobody wants

/// A register plus a constant. This one form covers registers, literals and addresses without a branch.
struct operand {
  u32 reg = zero_register;
  u64 offset = 0;
};

struct instruction {
  handler run = nullptr;
  u32 guard = zero_register;
  bool guard_value = false;    // it runs when the guard register has this truth value
  std::uint8_t operation = 0;  // selects among the operations that share a handler
  std::uint8_t count = 1;      // elements of a vector
  space where = space::generic;
  type as{};
  type from{};  // the source type of a conversion
  bool flush = false;
  bool saturate = false;
  bool clamp_negative = false;
  bool stores_float = false;
  bool may_poll = false;  // a load that sees what others write meanwhile
  u32 target = 0;         // an index: of an instruction, a call or a message
  std::array<u32, 4> out{sink_register, sink_register, sink_register, sink_register};
  std::array<operand, 5> in{};
};

/// A parameter's place within a frame.
struct slot {
  u32 offset = 0;
  u32 size = 0;
};

struct function;

struct call_site {
  const function* callee = nullptr;  // null for an indirect call
  std::vector<slot> arguments;
  std::vector<slot> results;
};

struct function {
  std::vector<instruction> code;
  std::vector<call_site> calls;
  std::vector<std::string> messages;
  std::vector<slot> parameters;
  std::vector<slot> results;
  u32 registers = sink_register + 1;
  u32 frame_size = 0;  // parameters and local variables
  u32 local_size = 0;  // local variables alone
};

class kernel {
 public:
  /// Gives the device address of a global variable.
  using global_resolver = std::function<u64(const variable&)>;

  kernel(const program& code, const function_source& source, global_resolver resolver);

  [[nodiscard]] const program& code() const { return code_; }
  [[nodiscard]] const function_source& source() const { return source_; }
  [[nodiscard]] const function& entry() const { return *entry_; }
  [[nodiscard]] u32 static_shared_size() const { return shared_size_; }

  /// Decodes on first use.
  const function& decoded(const function_source& source);
  u64 shared_offset(const variable& shared);
  [[nodiscard]] u64 global_address(const variable& global) const { return resolver_(global); }

 private:
  const program& code_;
  const function_source& source_;
  global_resolver resolver_;
  std::map<const function_source*, function> functions_;
  std::map<const char*, u32> shared_offsets_;  // by the place of the name in the text, which is unique
  u32 shared_size_ = 0;
  const function* entry_;
};

/// A device function pointer is the host address of the function's source, which every kernel agrees on.
inline u64 function_pointer(const function_source& source) { return reinterpret_cast<u64>(&source); }

/// Writes the initial value of a global variable to `storage`.
void initialize(const program& code, const variable& global, char* storage,
                const kernel::global_resolver& resolver);

}  // namespace sim::ptx
