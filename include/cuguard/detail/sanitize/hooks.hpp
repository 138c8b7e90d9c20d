// The sanitizer's hooks on runtime calls. Each does all that the automatic guard's does.
#pragma once

#include "../diagnose/call_hooks.hpp"
#include "../diagnose/library.hpp"
#include "allocating.hpp"
#include "copying.hpp"
#include "freeing.hpp"
#include "launching.hpp"
#include "order_calls.hpp"

CUGUARD_DETAIL_BEGIN

template <class Make>
cudaError_t allocate_by(allocation_request request, const Make& make) {
  request.make = [](const void* context, std::size_t extra) {
    return (*static_cast<const Make*>(context))(extra);
  };
  request.context = &make;
  return allocate_watched(request);
}

/// The stream that a call names last, or else the default one.
inline cudaStream_t stream_of(const call_record& call, bool is_per_thread) {
  void* const named = contains(call.name, "Async") ? call.arguments[call.count - 1].address() : nullptr;
  return or_default(static_cast<cudaStream_t>(named), is_per_thread);
}

// One for each shape of allocator. Pinned memory and arrays are left alone.
template <class Real, class Array, class... Rest>
cudaError_t allocate(const call_record&, cudaStream_t, Real real, Array** array,
                     const cudaChannelFormatDesc* format, Rest... rest) {
  return real(array, format, rest...);
}

template <class... Rest>
cudaError_t allocate(const call_record& call, cudaStream_t stream,
                     cudaError_t (*real)(void**, std::size_t, Rest...), void** pointer, std::size_t bytes,
                     Rest... rest) {
  if (contains(call.name, "Host")) return real(pointer, bytes, rest...);
  const allocator from = contains(call.name, "Async")     ? allocator::pool
                         : contains(call.name, "Managed") ? allocator::managed
                                                          : allocator::plain;
  const bool is_for_host = from == allocator::managed && call.arguments[2].values[0] != cudaMemAttachGlobal;
  return allocate_by({call.name, call.caller, from, pointer, bytes, 1, nullptr, stream, is_for_host},
                     [&](std::size_t extra) { return real(pointer, bytes + extra, rest...); });
}

inline cudaError_t allocate(const call_record& call, cudaStream_t stream,
                            cudaError_t (*real)(void**, std::size_t*, std::size_t, std::size_t),
                            void** pointer, std::size_t* pitch, std::size_t bytes, std::size_t rows) {
  return allocate_by(
      {call.name, call.caller, allocator::plain, pitch ? pointer : nullptr, bytes, rows, pitch, stream,
       false},
      [&](std::size_t extra) { return real(pointer, pitch, bytes, rows + extra_rows(bytes, extra)); });
}

inline cudaError_t allocate(const call_record& call, cudaStream_t stream,
                            cudaError_t (*real)(cudaPitchedPtr*, cudaExtent), cudaPitchedPtr* volume,
                            cudaExtent size) {
  std::size_t rows = 0;
  if (!volume || __builtin_mul_overflow(size.height, size.depth, &rows)) return real(volume, size);
  const cudaError_t status = allocate_by(
      {call.name, call.caller, allocator::plain, &volume->ptr, size.width, rows, &volume->pitch, stream,
       false},
      [&](std::size_t extra) {
        return real(volume,
                    extra == 0 ? size : cudaExtent{size.width, rows + extra_rows(size.width, extra), 1});
      });
  if (status == cudaSuccess && volume->ptr) *volume = {volume->ptr, volume->pitch, size.width, size.height};
  return status;
}

struct call_outcome {
  cudaError_t status;
  bool is_explained;  ///< a finding says why it failed
};

template <call_role Role, class... Parameters>
CUGUARD_DETAIL_OUT_OF_LINE call_outcome make_sanitized_call(const char* name, const void* caller,
                                                            bool is_per_thread,
                                                            cudaError_t (*real)(Parameters...),
                                                            Parameters... arguments) {
  const call_record call{name, Role, caller, sizeof...(Parameters), {argument_of(arguments)...}};
  cudaStream_t stream = stream_of(call, is_per_thread);
  if constexpr (is_allocation(Role)) {
    return {allocate(call, stream, real, arguments...), false};
  } else if constexpr (Role == call_role::deallocation) {
    watched_release release(name, caller, call.arguments[0].address(),
                            contains(name, "Async") ? stream : nullptr);
    const cudaError_t status = release.is_put_off() ? cudaSuccess : real(arguments...);
    release.finish(status);
    return {status, false};
  } else {
    watched_copy copy(call, stream);
    if (copy.is_refused()) last_error::fail_with_invalid_value();
    const cudaError_t status = copy.is_refused() ? cudaErrorInvalidValue : real(arguments...);
    copy.finish(status);
    return {status, copy.is_explained()};
  }
}

/// Of the hooked calls, only cudaMemGetInfo has these parameters.
inline void adjust_answer(std::size_t* free_bytes, std::size_t*) {
  if (free_bytes) add_own_memory(*free_bytes);
}

template <class... Others>
void adjust_answer(Others...) {}

/// Findings are about earlier work, so they come before the call's own failure.
CUGUARD_DETAIL_OUT_OF_LINE inline void after_sanitized_call(call_role role, on_error action) {
  if (const sanitizer_scope scope; scope.is_on()) {
    const locked_state state;
    if (is_allocation(role)) state->action_at_exit = action;
    if (role == call_role::graph_launch) state->limit(sanitizer_limit::capture, "cudaGraphLaunch");
    if (loses_result(role) || concerns_order(role)) judge_held_scans(*state);
  }
  const bool may_throw = action != on_error::throw_failure || loses_result(role);
  // A free is often in a destructor, so an exception waits for the next copy, wait or launch.
  if (may_throw || read_automatic_mode() != automatic_mode::unset)
    deliver_findings({action, this_files_policy().thrower});
}

CUGUARD_DETAIL_END

CUGUARD_DETAIL_BEGIN_HOT

/// As watched_call.
template <call_role Role, on_error Action, class... Parameters>
struct sanitized_call {
  const char* name;
  cudaError_t (*real)(Parameters...);
  bool is_twin;

  /// cudaStreamWaitEvent too can draw a stream into a capture.
  __attribute__((always_inline)) cudaError_t make(Parameters... arguments) const {
    constexpr bool may_capture =
        Role == call_role::capture_start || (Role == call_role::other_wait && sizeof...(Parameters) == 3);
    return may_capture ? (held_mutex(capture_gate()), real(arguments...)) : real(arguments...);
  }

  __attribute__((always_inline)) cudaError_t operator()(Parameters... arguments) const {
    call_outcome outcome{};
    if constexpr (is_allocation(Role) || is_transfer(Role) || Role == call_role::deallocation) {
      outcome = make_sanitized_call<Role>(name, __builtin_return_address(0), is_twin, real, arguments...);
    } else if constexpr (concerns_order(Role)) {
      const u64 ticket = new_ticket();
      outcome.status = make(arguments...);
      if (outcome.status == cudaSuccess)
        note_order({name, Role, nullptr, sizeof...(Parameters), {argument_of(arguments)...}}, is_twin,
                   ticket);
    } else {
      outcome.status = make(arguments...);
      if (outcome.status == cudaSuccess) adjust_answer(arguments...);
    }
    if (outcome.status == cudaSuccess) after_success<Role>(arguments...);
    after_sanitized_call(Role, Action);
    if (outcome.status == cudaSuccess || outcome.is_explained) return outcome.status;
    return after_failure(outcome.status, name, Role, Action, __builtin_return_address(0), arguments...);
  }
};

CUGUARD_DETAIL_END_HOT

#define CUGUARD_DETAIL_SANITIZED(...) CUGUARD_DETAIL_PLAIN_HOOK(sanitized_call, __VA_ARGS__)

// Beside what they call, optimising these would gain nothing but time to compile.
CUGUARD_DETAIL_BEGIN_UNOPTIMISED
CUGUARD_DETAIL_BEGIN_HOT

// NOLINTBEGIN(misc-definitions-in-headers)
#if defined(CUGUARD_SEPARATE_COMPILATION) || defined(CUGUARD_DETAIL_SANITIZER_LIBRARY)
CUGUARD_DETAIL_DEFINE_COMPILED_HOOKS(cuguard_sanitize, CUGUARD_DETAIL_SANITIZED)
#elif defined(CUGUARD_DETAIL_INCLUDED_HOOKS)
CUGUARD_DETAIL_DEFINE_HOOKS(CUGUARD_DETAIL_INCLUDED_HOOKS, CUGUARD_DETAIL_SANITIZED, CUGUARD_DETAIL_ON_ERROR)
#endif
// NOLINTEND(misc-definitions-in-headers)

CUGUARD_DETAIL_END_HOT
CUGUARD_DETAIL_END_UNOPTIMISED
