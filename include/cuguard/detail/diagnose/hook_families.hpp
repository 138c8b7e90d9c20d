// Defines a family of hooks from the table of hooked calls.
#pragma once

#include "../hot/call_record.hpp"
#include "../hot/call_signatures.hpp"
#include "../report/policy.hpp"

#if CUGUARD_DETAIL_LINUX

#define CUGUARD_DETAIL_BOUND_globl
#define CUGUARD_DETAIL_BOUND_weak __attribute__((weak))

// A form is a macro that defines one hook, from: its name; on_error as a number; the real function's binding,
// symbol and shown name; and the row's role and types. Hooks are weak, so a binary keeps one of each.
#define CUGUARD_DETAIL_UNWRAP(...) __VA_ARGS__
#define CUGUARD_DETAIL_ROLE_OF(role, ...) call_role::role
#define CUGUARD_DETAIL_DEFINE_HOOK_AS(family, form, action, ending, ...) \
  form(CUGUARD_DETAIL_PASTE(family, ending), action, CUGUARD_DETAIL_BINDING_FOR(ending), __VA_ARGS__)
#define CUGUARD_DETAIL_DEFINE_HOOK(...) CUGUARD_DETAIL_DEFINE_HOOK_AS(__VA_ARGS__)
#define CUGUARD_DETAIL_DEFINE_ROW(family, function, twin, ...)                                             \
  CUGUARD_DETAIL_DEFINE_HOOK(CUGUARD_DETAIL_UNWRAP family, _##function, #function, #function, __VA_ARGS__) \
  CUGUARD_DETAIL_IF_TWIN##twin(CUGUARD_DETAIL_DEFINE_HOOK(CUGUARD_DETAIL_UNWRAP family, _##function##twin, \
                                                          #function #twin, #function, __VA_ARGS__))
#define CUGUARD_DETAIL_DEFINE_HOOKS(family, form, action) \
  CUGUARD_DETAIL_HOOKED_CALLS(CUGUARD_DETAIL_DEFINE_ROW, (family, form, action))

// The compiled definitions serve files with any flags.
#define CUGUARD_DETAIL_DEFINE_FAMILIES(level, abi, form)                          \
  CUGUARD_DETAIL_DEFINE_HOOKS(CUGUARD_DETAIL_HOOK_FAMILY(level, abi, 0), form, 0) \
  CUGUARD_DETAIL_DEFINE_HOOKS(CUGUARD_DETAIL_HOOK_FAMILY(level, abi, 1), form, 1) \
  CUGUARD_DETAIL_DEFINE_HOOKS(CUGUARD_DETAIL_HOOK_FAMILY(level, abi, 2), form, 2) \
  CUGUARD_DETAIL_DEFINE_HOOKS(CUGUARD_DETAIL_HOOK_FAMILY(level, abi, 3), form, 3)
#if defined(CUGUARD_DETAIL_SECOND_COPY)
#define CUGUARD_DETAIL_DEFINE_COMPILED_HOOKS(level, form) CUGUARD_DETAIL_DEFINE_FAMILIES(level, old_abi, form)
#elif defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI
// The usual ones serve too where the old ABI is the compiler's default.
#define CUGUARD_DETAIL_DEFINE_COMPILED_HOOKS(level, form) \
  CUGUARD_DETAIL_DEFINE_FAMILIES(level, usual_abi, form) CUGUARD_DETAIL_DEFINE_FAMILIES(level, old_abi, form)
#else
#define CUGUARD_DETAIL_DEFINE_COMPILED_HOOKS(level, form) \
  CUGUARD_DETAIL_DEFINE_FAMILIES(level, usual_abi, form)
#endif

#if defined(__clang__)
#define CUGUARD_DETAIL_REAL_FUNCTION __attribute__((visibility("default")))
#else
#define CUGUARD_DETAIL_REAL_FUNCTION __attribute__((visibility("default"), noplt))
#endif
#define CUGUARD_DETAIL_MARK_AS_HOOK(hook) ".set " CUGUARD_DETAIL_HOOK_MARK CUGUARD_DETAIL_QUOTE(hook) ", 1\n"

// The form of a hook in plain C++, whose call the class template `maker` makes.
#define CUGUARD_DETAIL_PLAIN_HOOK(maker, hook, action, binding, symbol, shown, ...)                   \
  cudaError_t CUGUARD_DETAIL_PASTE(hook, _real) CUGUARD_DETAIL_PARAMETERS(__VA_ARGS__)                \
      CUGUARD_DETAIL_SYMBOL(symbol) CUGUARD_DETAIL_PASTE(CUGUARD_DETAIL_BOUND_, binding)              \
          CUGUARD_DETAIL_REAL_FUNCTION;                                                               \
  extern "C" CUGUARD_DETAIL_HIDDEN cudaError_t hook CUGUARD_DETAIL_PARAMETERS(__VA_ARGS__);           \
  extern "C" __attribute__((weak, used)) cudaError_t hook CUGUARD_DETAIL_PARAMETERS(__VA_ARGS__) {    \
    __asm__(CUGUARD_DETAIL_MARK_AS_HOOK(hook)::);                                                     \
    using real_type = decltype(CUGUARD_DETAIL_PASTE(hook, _real));                                    \
    return typename maker_for<maker, CUGUARD_DETAIL_ROLE_OF(__VA_ARGS__, ), action, real_type>::type{ \
        shown, CUGUARD_DETAIL_PASTE(hook, _real),                                                     \
        sizeof(symbol) != sizeof(shown)} CUGUARD_DETAIL_ARGUMENTS(__VA_ARGS__);                       \
  }

CUGUARD_DETAIL_BEGIN_HOT

template <template <call_role, on_error, class...> class Maker, call_role Role, int Action, class Function>
struct maker_for;
template <template <call_role, on_error, class...> class Maker, call_role Role, int Action,
          class... Parameters>
struct maker_for<Maker, Role, Action, cudaError_t(Parameters...)> {
  using type = Maker<Role, static_cast<on_error>(Action), Parameters...>;
};

CUGUARD_DETAIL_END_HOT

#endif
