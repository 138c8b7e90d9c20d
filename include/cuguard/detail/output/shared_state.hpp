// The handler, the logger and what has been logged, which all the binaries of a release share in a process.
#pragma once

#include <cstdlib>
#if !defined(__GNUC__)
#include <intrin.h>
#endif

#include "../probe/system.hpp"
#include "../report/callback.hpp"

// Programs export it to their plugins by the pattern cuguard_v1_hooks*.
#define CUGUARD_DETAIL_HOOKS CUGUARD_DETAIL_JOIN(cuguard, v1, hooks, CUGUARD_DETAIL_RELEASE)

// Weak rather than inline: GCC makes an inline variable a unique symbol, which would disable dlclose.
extern "C" {
#if CUGUARD_DETAIL_LINUX
// NOLINTNEXTLINE(misc-definitions-in-headers)
CUGUARD_DETAIL_SHARED __attribute__((weak)) cuguard::detail_types::hooks CUGUARD_DETAIL_HOOKS{};
#else
CUGUARD_DETAIL_SHARED inline cuguard::detail_types::hooks CUGUARD_DETAIL_HOOKS{};
#endif
}

CUGUARD_DETAIL_BEGIN

/// A spin lock: it is held for a few instructions, never around a user's code, and <mutex> is slow to
/// compile.
struct hooks_lock : uncopyable {
#if defined(__GNUC__)
  hooks_lock() noexcept {
    // The thread that holds the lock does not exist in a forked child.
    static bool fork_is_handled;
    if (!__atomic_load_n(&fork_is_handled, __ATOMIC_ACQUIRE)) {
      call_in_forked_child(unlock);
      __atomic_store_n(&fork_is_handled, true, __ATOMIC_RELEASE);
    }
    while (__atomic_test_and_set(&CUGUARD_DETAIL_HOOKS.lock, __ATOMIC_ACQUIRE)) continue;
  }
  static void unlock() { __atomic_clear(&CUGUARD_DETAIL_HOOKS.lock, __ATOMIC_RELEASE); }
#else
  hooks_lock() noexcept {
    while (_InterlockedExchange8(&CUGUARD_DETAIL_HOOKS.lock, 1)) continue;
  }
  static void unlock() { _InterlockedExchange8(&CUGUARD_DETAIL_HOOKS.lock, 0); }
#endif
  ~hooks_lock() { unlock(); }
};

CUGUARD_DETAIL_API callable* retain(callable* function) noexcept {
  const hooks_lock lock;
  if (function) ++function->references;
  return function;
}

CUGUARD_DETAIL_API void release(callable* function) noexcept {
  if (!function) return;
  {
    const hooks_lock lock;
    if (--function->references > 0) return;
  }
  function->destroy(function);
}

CUGUARD_DETAIL_API callable* installed(role which) noexcept {
  const hooks_lock lock;
  callable* function = CUGUARD_DETAIL_HOOKS.functions[static_cast<int>(which)];
  if (function) ++function->references;
  return function;
}

CUGUARD_DETAIL_API callable* install(role which, callable* function) noexcept {
  const hooks_lock lock;
  callable*& slot = CUGUARD_DETAIL_HOOKS.functions[static_cast<int>(which)];
  callable* previous = slot;
  slot = function;
  if (function) ++function->references;
  return previous;
}

CUGUARD_DETAIL_API void keep_loaded(const void* address) noexcept {
  const thread_keeper kept;
  forbid_unloading(address);
}

/// Unless it only `asks`, the hash is then no longer new.
inline bool is_first_sighting(unsigned long long hash, bool asks = false) {
  const hooks_lock lock;
  for (const sighting* seen = CUGUARD_DETAIL_HOOKS.logged; seen; seen = seen->earlier) {
    if (seen->hash == hash) return false;
  }
  // Zeroed, so that a fork at any point leaves the child a list that ends.
  if (void* room = asks ? nullptr : std::calloc(1, sizeof(sighting)))
    CUGUARD_DETAIL_HOOKS.logged = ::new (room) sighting{hash, CUGUARD_DETAIL_HOOKS.logged};
  return true;
}

CUGUARD_DETAIL_END
