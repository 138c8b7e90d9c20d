// The C library's calls, declared under names of our own. Their headers would hand every includer
// thousands of macros (<elf.h>) and global names such as `link`, `pipe` and `sync` (<unistd.h>).
// A program's global variable would replace a function of the same name, with no diagnostic. So each call is
// made by a name that no variable has: glob64, not glob; faccessat, not access.
#pragma once

#include <cstddef>

#include "../config.hpp"

#if CUGUARD_DETAIL_LINUX
CUGUARD_DETAIL_BEGIN_PUBLIC
namespace detail_libc CUGUARD_DETAIL_SHARED {

struct segment {
  unsigned type;
  unsigned flags;
  std::size_t offset, address, physical_address, file_size, memory_size, alignment;
};

/// The leading members of dl_phdr_info.
struct loaded_object {
  std::size_t bias;
  const char* name;
  const segment* segments;
  unsigned short segment_count;
};

struct symbol_info {
  const char* file;
  void* base;
  const char* name;
  void* address;
};

/// glob_t, with room to spare for the members that differ between C libraries.
struct path_matches {
  std::size_t count;
  char** paths;
  void* rest[14];
};

struct signal_set {
  unsigned long bits[16];
};

struct duration {
  long seconds;
  long nanoseconds;
};

struct byte_range {
  const char* start;
  std::size_t length;
};

/// ucontext_t, with room for the registers of any processor.
struct alignas(16) user_context {
  unsigned long flags;
  user_context* next;
  void* stack;
  int stack_flags;
  std::size_t stack_size;
  unsigned char rest[8192];
};

// Their values on x86-64, Arm and POWER.
constexpr int may_exist = 0, may_write = 2, may_read = 4;
constexpr int bind_lazily = 1, only_if_loaded = 4, never_unload = 0x1000;
constexpr int write_only = 01, create = 0100, append = 02000, never_block = 04000, close_on_exec = 02000000;
constexpr int working_folder = -100, try_to_lock = 2;
constexpr int broken_pipe_signal = 13, file_size_signal = 25, add_to_mask = 0, replace_mask = 2;

using object_visitor = int (*)(loaded_object*, std::size_t, void*);
using frame_visitor = int (*)(void* frame, void*);

int visit_objects(object_visitor visit, void* context) __asm__("dl_iterate_phdr");
int visit_frames(frame_visitor visit, void* context) __asm__("_Unwind_Backtrace");
std::size_t frame_address(void* frame) __asm__("_Unwind_GetIP");
int find_symbol_at(const void* address, symbol_info* info) __asm__("dladdr");
char* demangle(const char* name, char*, std::size_t*, int* status) __asm__("__cxa_demangle");
long read_link_in(int folder, const char* path, char* into, std::size_t room) __asm__("readlinkat");
int check_access_in(int folder, const char* path, int mode, int flags) __asm__("faccessat");
int open_in(int folder, const char* path, int flags, ...) __asm__("openat");
long read_at(int descriptor, void* into, std::size_t count, long offset) __asm__("pread64");
long write_ranges(int descriptor, const byte_range* ranges, int count) __asm__("writev");
int lock_file(int descriptor, int operation, long length) __asm__("lockf64");
char* resolve_path(const char* path, char* into) __asm__("realpath");
int terminal_settings(int descriptor, void* into) __asm__("tcgetattr");
int process_id() __asm__("getpid");
int host_name(char* into, std::size_t room) __asm__("gethostname");
int read_clock(int clock, duration* time) __asm__("clock_gettime");
int sleep_for(const duration* time, duration* left) __asm__("nanosleep");
int mask_signals(int how, const signal_set* signals, signal_set* before) __asm__("pthread_sigmask");
int take_signal(const signal_set* signals, void* info, const duration* limit) __asm__("sigtimedwait");
int on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) __asm__("pthread_atfork");
unsigned long thread_id() __asm__("pthread_self");
int start_thread(unsigned long* thread, const void* attributes, void* (*run)(void*),
                 void* context) __asm__("pthread_create");
int join_thread(unsigned long thread, void** result) __asm__("pthread_join");
int lock_mutex(void* mutex) __asm__("pthread_mutex_lock");
int unlock_mutex(void* mutex) __asm__("pthread_mutex_unlock");
int set_cancel_state(int state, int* before) __asm__("pthread_setcancelstate");
int thread_attributes(unsigned long thread, void* into) __asm__("pthread_getattr_np");
int stack_of(const void* attributes, void** low, std::size_t* size) __asm__("pthread_attr_getstack");
int free_attributes(void* attributes) __asm__("pthread_attr_destroy");
int save_context(user_context* into) __asm__("getcontext");
void start_context(user_context* context, void (*run)(void*), int count, ...) __asm__("makecontext");
int switch_context(user_context* from, const user_context* to) __asm__("swapcontext");
void* open_library(const char* name, int flags) __asm__("dlopen");
void* find_symbol(void* library, const char* name) __asm__("dlsym");
int close_library(void* library) __asm__("dlclose");
char* loader_error() __asm__("dlerror");
int match_paths(const char* pattern, int flags, void*, path_matches* found) __asm__("glob64");
void free_matches(path_matches* found) __asm__("globfree64");

CUGUARD_DETAIL_HIDDEN inline long read_link(const char* path, char* into, std::size_t room) {
  return read_link_in(working_folder, path, into, room);
}
CUGUARD_DETAIL_HIDDEN inline int check_access(const char* path, int mode) {
  return check_access_in(working_folder, path, mode, 0);
}

}  // namespace CUGUARD_DETAIL_SHARED
CUGUARD_DETAIL_END_PUBLIC

CUGUARD_DETAIL_BEGIN
namespace libc = detail_libc;
CUGUARD_DETAIL_END
#endif
