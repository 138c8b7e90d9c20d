// Sets aside the macros that programs often define and whose names cuguard uses too, until
// restore_macros.hpp. Each public header includes the pair, so neither has an include guard; only the
// outermost pair does the work.
#pragma push_macro("CUGUARD_DETAIL_IS_HIDING")
#if !defined(CUGUARD_DETAIL_IS_HIDING)
#define CUGUARD_DETAIL_IS_HIDING
// clang-format off
#define CUGUARD_DETAIL_COMMON_NAMES(each) \
  each("block") each("blocks") each("check") each("Code") each("columns") each("count") each("Count") \
  each("cudaThreadSynchronize") each("data") each("debug") each("error") each("fact") each("fail") each("grid") each("height") \
  each("hint") each("index") each("kernel") each("Kind") each("launch") each("length") each("limit") \
  each("max") each("min") each("note") each("ok") each("raise") each("Real") each("real") each("rows") each("shared") \
  each("signals") each("Size") each("size") each("slots") each("Status") each("stream") each("Text") \
  each("threads") each("u64") each("warn") each("warning") each("width")
// clang-format on
#define CUGUARD_DETAIL_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define CUGUARD_DETAIL_SAVE_MACRO(name) CUGUARD_DETAIL_PRAGMA(push_macro(name))
#define CUGUARD_DETAIL_RESTORE_MACRO(name) CUGUARD_DETAIL_PRAGMA(pop_macro(name))
CUGUARD_DETAIL_COMMON_NAMES(CUGUARD_DETAIL_SAVE_MACRO)
// No macro can expand to an #undef, so a test holds these to the list.
#undef block
#undef blocks
#undef check
#undef Code
#undef columns
#undef count
#undef Count
#undef cudaThreadSynchronize
#undef data
#undef debug
#undef error
#undef fact
#undef fail
#undef grid
#undef height
#undef hint
#undef index
#undef kernel
#undef Kind
#undef launch
#undef length
#undef limit
#undef max
#undef min
#undef note
#undef ok
#undef raise
#undef Real
#undef real
#undef rows
#undef shared
#undef signals
#undef Size
#undef size
#undef slots
#undef Status
#undef stream
#undef Text
#undef threads
#undef u64
#undef warn
#undef warning
#undef width
#endif
