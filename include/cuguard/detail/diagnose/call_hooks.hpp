// The hooks on runtime calls, made from their table. A success only tells the tracker which launches have
// ended.
#pragma once

#include <utility>

#include "hook_entry.hpp"
#include "hooked_call.hpp"

#if CUGUARD_DETAIL_LINUX

CUGUARD_DETAIL_BEGIN_HOT

template <class... Arguments>
CUGUARD_DETAIL_OUT_OF_LINE __attribute__((cold)) cudaError_t after_failure(cudaError_t status,
                                                                           const char* name, call_role role,
                                                                           on_error action,
                                                                           const void* caller,
                                                                           Arguments... arguments) {
  after_failed_call({name, role, caller, sizeof...(Arguments), {argument_of(arguments)...}}, status, action);
  return status;
}

template <call_role Role, class First = int, class Second = int, class... Rest>
__attribute__((always_inline)) inline void after_success([[maybe_unused]] const First& first = {},
                                                         [[maybe_unused]] const Second& second = {},
                                                         const Rest&...) {
  if constexpr (is_allocation(Role)) {
    if (failed_allocations::any_is_unnoticed()) note_allocation(first, __builtin_return_address(0));
  } else if constexpr (Role == call_role::device_wait) {
    tracker().note_device_wait();
  } else if constexpr (Role == call_role::stream_wait || Role == call_role::stream_query) {
    tracker().note_stream_wait(first);
  } else if constexpr (Role == call_role::event_wait || Role == call_role::event_query) {
    tracker().note_event_wait(first);
  } else if constexpr (Role == call_role::event_record) {
    tracker().note_event(first, second);
  } else if constexpr (Role == call_role::device_switch) {
    tracker().note_device(first);
  } else if constexpr (Role == call_role::capture_start) {
    // A capture into a given graph may add to older ones, so all earlier launches stay its suspects.
    if constexpr (sizeof...(Rest) == 0) tracker().note_capture_start();
    capture_spoiler::forget();
  } else if constexpr (Role == call_role::capture_end) {
    tracker().note_capture_end();
  } else if constexpr (Role == call_role::graph_launch) {
    tracker().note_graph_launch(second);
  }
}

template <std::size_t Index, class Value>
struct kept_argument {
  Value value;
};
template <class... Kept>
struct kept_arguments : Kept... {};

/// g++ would keep a status of 0 in a register for as long as the tracker takes, in order to return it.
inline volatile cudaError_t opaque_success = cudaSuccess;

/// Makes one call as the automatic guard does. It is inlined into the hook, whose return address it reads.
template <call_role Role, on_error Action, class... Parameters>
struct watched_call {
  const char* name;
  cudaError_t (*real)(Parameters...);
  bool is_twin;  ///< whether stream 0 is the thread's own

  __attribute__((always_inline)) cudaError_t operator()(Parameters... arguments) const {
    return make(std::index_sequence_for<Parameters...>{}, arguments...);
  }

  template <std::size_t... Index>
  __attribute__((always_inline)) cudaError_t make(std::index_sequence<Index...>,
                                                  Parameters... arguments) const {
    // They wait on the stack in case the call fails: one store each, where a register costs three
    // instructions.
    [[maybe_unused]] kept_arguments<kept_argument<Index, Parameters>...> kept{{arguments}...};
    if constexpr (sizeof...(Parameters) > 1) __asm__("" : "+m"(kept));
    const cudaError_t status = real(arguments...);
    if (__builtin_expect(status != cudaSuccess, 0)) {
      return after_failure(status, name, Role, Action, __builtin_return_address(0),
                           static_cast<kept_argument<Index, Parameters>&>(kept).value...);
    }
    after_success<Role>(static_cast<kept_argument<Index, Parameters>&>(kept).value...);
    return is_transfer(Role) ? cudaSuccess : opaque_success;
  }
};

CUGUARD_DETAIL_END_HOT

#define CUGUARD_DETAIL_PLAIN_WATCHED(...) CUGUARD_DETAIL_PLAIN_HOOK(watched_call, __VA_ARGS__)

#if defined(CUGUARD_DETAIL_ENTRY_HOOK)
// The roles whose success the tracker notes take few arguments, and g++ does as well with them as an entry.
#define CUGUARD_DETAIL_NOTES_device_wait , CUGUARD_DETAIL_PLAIN_WATCHED
#define CUGUARD_DETAIL_NOTES_stream_wait , CUGUARD_DETAIL_PLAIN_WATCHED
#define CUGUARD_DETAIL_NOTES_stream_query , CUGUARD_DETAIL_PLAIN_WATCHED
#define CUGUARD_DETAIL_NOTES_event_wait , CUGUARD_DETAIL_PLAIN_WATCHED
#define CUGUARD_DETAIL_NOTES_event_query , CUGUARD_DETAIL_PLAIN_WATCHED
#define CUGUARD_DETAIL_NOTES_event_record , CUGUARD_DETAIL_PLAIN_WATCHED
#define CUGUARD_DETAIL_NOTES_device_switch , CUGUARD_DETAIL_PLAIN_WATCHED
#define CUGUARD_DETAIL_NOTES_capture_start , CUGUARD_DETAIL_PLAIN_WATCHED
#define CUGUARD_DETAIL_NOTES_capture_end , CUGUARD_DETAIL_PLAIN_WATCHED
#define CUGUARD_DETAIL_NOTES_graph_launch , CUGUARD_DETAIL_PLAIN_WATCHED
#define CUGUARD_DETAIL_FORM_FOR(role, ...) \
  CUGUARD_DETAIL_SECOND(CUGUARD_DETAIL_NOTES_##role, CUGUARD_DETAIL_ENTRY_HOOK, )
#define CUGUARD_DETAIL_WATCHED(hook, action, binding, symbol, shown, ...) \
  CUGUARD_DETAIL_FORM_FOR(__VA_ARGS__, )(hook, action, binding, symbol, shown, __VA_ARGS__)
#else
#define CUGUARD_DETAIL_WATCHED CUGUARD_DETAIL_PLAIN_WATCHED
#endif

CUGUARD_DETAIL_BEGIN_HOT

// NOLINTBEGIN(misc-definitions-in-headers)
#if defined(CUGUARD_SEPARATE_COMPILATION)
CUGUARD_DETAIL_DEFINE_COMPILED_HOOKS(cuguard_auto, CUGUARD_DETAIL_WATCHED)
#elif defined(CUGUARD_DETAIL_INCLUDED_HOOKS) && !defined(CUGUARD_DETAIL_SANITIZES)
CUGUARD_DETAIL_DEFINE_HOOKS(CUGUARD_DETAIL_INCLUDED_HOOKS, CUGUARD_DETAIL_WATCHED, CUGUARD_DETAIL_ON_ERROR)
#endif
// NOLINTEND(misc-definitions-in-headers)

CUGUARD_DETAIL_END_HOT

#endif
