// The form of a hook whose success needs no note, for g++ on x86-64. It pushes the arguments in case the call
// fails, and so adds one instruction for each and five more, at any -O. In C++ the same takes up to twice
// that.
#pragma once

#include "hook_families.hpp"
#include "hooked_call.hpp"

#if CUGUARD_DETAIL_LINUX && defined(__x86_64__) && defined(__code_model_small__) && !defined(__clang__) && \
    !defined(__NVCOMPILER) && __GNUC__ >= 12 && defined(__GCC_HAVE_DWARF2_CFI_ASM)

CUGUARD_DETAIL_BEGIN

template <class Function>
struct entry_frame;

/// From its lowest address: the registers, where the hook returns to, and the arguments that came on the
/// stack. The first six scalars come in registers. The structs of these calls are all too large to.
template <class... Parameters>
struct entry_frame<cudaError_t(Parameters...)> {
  static constexpr int scalars = (0 + ... + int{std::is_scalar<Parameters>::value});
  static constexpr int registers = scalars < 6 ? scalars : 6;
  static constexpr int on_stack = (0 + ... + static_cast<int>((sizeof(Parameters) + 7) / 8)) - registers;
  /// A spare register aligns the stack.
  static constexpr int pushed = registers + (registers + on_stack + 1) % 2;

  const void* const* words;
  int next_register = 0;
  int next_on_stack = pushed + 1;

  template <class Value>
  call_argument take() {
    int& next = std::is_scalar<Value>::value && next_register < registers ? next_register : next_on_stack;
    Value value;
    std::memcpy(&value, words + next, sizeof(Value));
    next += static_cast<int>((sizeof(Value) + 7) / 8);
    return argument_of(value);
  }

  static cudaError_t finish(cudaError_t status, const void* const* words, const char* name, call_role role,
                            int action) {
    [[maybe_unused]] entry_frame frame{words};
    const call_record call{
        name, role, words[pushed], sizeof...(Parameters), {frame.template take<Parameters>()...}};
    if (status == cudaSuccess) note_allocation(words[0], call.caller);
    if (status != cudaSuccess) after_failed_call(call, status, static_cast<on_error>(action));
    return status;
  }
};

CUGUARD_DETAIL_END

#define CUGUARD_DETAIL_TYPE_ALONE(type, name) type
// clang-format off
#define CUGUARD_DETAIL_ENTRY_HOOK(hook, action, binding, symbol, shown, ...)                                 \
  extern "C" CUGUARD_DETAIL_HIDDEN cudaError_t hook CUGUARD_DETAIL_PARAMETERS(__VA_ARGS__);                  \
  extern "C" CUGUARD_DETAIL_HIDDEN cudaError_t CUGUARD_DETAIL_PASTE(hook, _finish)(cudaError_t,              \
                                                                                   const void* const*);      \
  extern "C" __attribute__((weak, used)) cudaError_t CUGUARD_DETAIL_PASTE(hook, _finish)(                    \
      cudaError_t status, const void* const* words) {                                                        \
    return entry_frame<decltype(hook)>::finish(status, words, shown, CUGUARD_DETAIL_ROLE_OF(__VA_ARGS__, ),  \
                                               action);                                                      \
  }                                                                                                          \
  extern "C" __attribute__((weak, used, naked, no_instrument_function, no_profile_instrument_function,       \
                            no_stack_protector, no_sanitize_coverage, no_sanitize("address", "thread")))           \
  cudaError_t hook(CUGUARD_DETAIL_EACH(CUGUARD_DETAIL_TYPE_ALONE, __VA_ARGS__)) {                            \
    __asm__(CUGUARD_DETAIL_MARK_AS_HOOK(hook)                                                                \
            "." CUGUARD_DETAIL_QUOTE(binding) " " symbol "\n"                                                \
            ".set .Lplace, 7\n"                                                                              \
            ".irp from, rax, r9, r8, rcx, rdx, rsi, rdi\n"                                                   \
            "  .if .Lplace <= %c0\n"                                                                         \
            "    push {%%|}\\from\n"                                                                         \
            "    .cfi_adjust_cfa_offset 8\n"                                                                 \
            "  .endif\n"                                                                                     \
            "  .set .Lplace, .Lplace - 1\n"                                                                  \
            ".endr\n"                                                                                        \
            ".rept %c1\n"                                                                                    \
            "  push {%c2(%%rsp)|qword ptr [rsp + %c2]}\n"                                                    \
            "  .cfi_adjust_cfa_offset 8\n"                                                                   \
            ".endr\n"                                                                                        \
            "call {*" symbol "@GOTPCREL(%%rip)|[qword ptr " symbol "@GOTPCREL[rip]]}\n"                      \
            "test {%%eax, %%eax|eax, eax}\n"                                                                 \
            "jnz .Lfinish%=\n"                                                                               \
            ".if %c3\n"                                                                                      \
            "  {cmpb $0, %4|cmp %4, 0}\n"                                                                    \
            "  jne .Lfinish%=\n"                                                                             \
            ".endif\n"                                                                                       \
            ".Lreturn%=: add {$%c2, %%rsp|rsp, %c2}\n"                                                       \
            ".cfi_adjust_cfa_offset -%c2\n"                                                                  \
            "ret\n"                                                                                          \
            ".cfi_adjust_cfa_offset %c2\n"                                                                   \
            ".Lfinish%=: mov {%%eax, %%edi|edi, eax}\n"                                                      \
            "lea {8 * %c1(%%rsp), %%rsi|rsi, [rsp + 8 * %c1]}\n"                                             \
            "call " CUGUARD_DETAIL_QUOTE(hook) "_finish\n"                                                   \
            "jmp .Lreturn%="                                                                                 \
            :                                                                                                \
            : "i"(entry_frame<decltype(hook)>::pushed), "i"(entry_frame<decltype(hook)>::on_stack),          \
              "i"(8 * (entry_frame<decltype(hook)>::pushed + entry_frame<decltype(hook)>::on_stack)),        \
              "i"(std::integral_constant<int, is_allocation(CUGUARD_DETAIL_ROLE_OF(__VA_ARGS__, ))>::value), \
              "m"(failed_allocations::has_unnoticed));                                                       \
    __builtin_unreachable();                                                                                 \
  }
// clang-format on

#endif
