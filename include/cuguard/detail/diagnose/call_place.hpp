// A hooked call in words: its arguments' values, the function that made it, and a command for its line.
#pragma once

#include "../facts/kernel_name.hpp"
#include "../hot/call_record.hpp"
#include "../probe/function_name.hpp"

CUGUARD_DETAIL_BEGIN

inline std::string argument_text(const call_argument& argument) {
  const char* const directions[] = {"HostToHost", "HostToDevice", "DeviceToHost", "DeviceToDevice",
                                    "Default"};
  const std::size_t* values = argument.values;
  switch (argument.type) {
    case argument_type::direction:
      if (values[0] <= cudaMemcpyDefault) return printed("cudaMemcpy%s", directions[values[0]]);
      [[fallthrough]];
    case argument_type::integer:
      return printed("%lld", static_cast<long long>(values[0]));
    case argument_type::amount:
      return printed("%zu", values[0]);
    case argument_type::extent:
      return printed("{%zu, %zu, %zu}", values[0], values[1], values[2]);
    case argument_type::pitched:
      return printed("{%#zx, %zu}", values[0], values[1]);
    default:
      return values[0] == 0 ? "nullptr" : printed("%#zx", values[0]);
  }
}

/// Such as "cudaMemset(nullptr, 0, 64)".
inline std::string call_text(const call_record& call) {
  std::string arguments;
  for (int i = 0; i < call.count; ++i)
    append_item(arguments, ", ", "%s", argument_text(call.arguments[i]).c_str());
  return printed("%s(%s)", call.name, arguments.c_str());
}

/// The innermost function that is the program's. In an unoptimised build the C++ overloads of cuda_runtime.h
/// have frames of their own, and so do a `kernel` and its stub.
inline std::string calling_function(const call_path& path, const char* kernel = "") {
  for (int i = 0; i < path.count; ++i) {
    const std::string name = short_kernel_name(probe_function(path.frames[i]).c_str());
    const char* const typed = "cudaError ";
    const char* plain = name.c_str() + (starts_with(name.c_str(), typed) ? std::strlen(typed) : 0);
    const bool is_overload = starts_with(plain, "cuda") && plain[4] >= 'A' && plain[4] <= 'Z';
    if (!is_overload && !contains(plain, "__device_stub_") && (!*kernel || name != kernel)) return plain;
  }
  return "";
}

/// A function that ends with the call jumps to the hook, and leaves no frame. Its caller's instruction names
/// it.
inline call_path with_tail_caller(call_path path) {
#if defined(__x86_64__)
  constexpr unsigned char direct_call = 0xE8;
  const auto* const after = reinterpret_cast<const unsigned char*>(path.frames[0]);
  if (path.count == 0 || after[-5] != direct_call) return path;
  int distance = 0;
  std::memcpy(&distance, after - sizeof distance, sizeof distance);
  const std::size_t inside = path.frames[0] + static_cast<std::size_t>(distance) + 1;
  const std::string callee = probe_function(inside);
  if (callee.empty() || starts_with(callee.c_str(), "cuguard_")) return path;
  path.count += path.count < call_path::most_frames;
  std::memmove(path.frames + 1, path.frames, sizeof path.frames - sizeof path.frames[0]);
  path.frames[0] = inside;
#endif
  return path;
}

/// A call that has failed, kept as plain data until there is a report to make.
struct placed_call {
  call_record call;
  call_path path;

  earlier_call in_words() const {
    const call_path whole = with_tail_caller(path);
    return {call_text(call), calling_function(whole), backtrace_commands(whole)};
  }
};

CUGUARD_DETAIL_END
