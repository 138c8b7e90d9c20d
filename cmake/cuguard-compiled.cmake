# An archive of `stem`.cpp. Its symbols are hidden, so each executable and shared library that links it, directly or
# through a static library, takes a copy of its own, bound to its own runtime.
function(_cuguard_add_archive name stem)
  if(TARGET ${name})
    return()
  endif()
  set(sources "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${stem}.cpp")
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    list(APPEND sources "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${stem}-old-abi.cpp")
  endif()
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    set_source_files_properties(${sources} PROPERTIES LANGUAGE CUDA)
  endif()
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${name} PUBLIC cuguard::cuguard)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  # With exceptions whatever the project's flags, since it throws on behalf of the files that have them.
  target_compile_options(${name} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-O2;-fexceptions>"
    "$<$<COMPILE_LANG_AND_ID:CUDA,Clang>:-O2;-fexceptions>"
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-O2,-fexceptions>")
endfunction()

# Through the host compiler the header comes before nvcc's own cuda_runtime.h, which gives launches their lines.
# It is found on the include path, as nvcc would split a path of its own at commas and spaces.
function(_cuguard_include_first target header)
  set(with_nvcc "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-include${header}>")
  set(with_clang "$<$<COMPILE_LANG_AND_ID:CUDA,Clang>:-include${header}>")
  # g++ uses a precompiled header only if it comes first, and reads a -Wp option after every -include.
  set(precompiles "$<BOOL:$<TARGET_PROPERTY:PRECOMPILE_HEADERS>$<TARGET_PROPERTY:PRECOMPILE_HEADERS_REUSE_FROM>>")
  set(late "$<$<AND:$<CXX_COMPILER_ID:GNU>,${precompiles}>:-Wp$<COMMA>>")
  # Nothing may precede the first line of a C++20 module, and a target cannot choose among its user's files.
  set(has_no_modules "$<NOT:$<BOOL:$<TARGET_PROPERTY:CXX_MODULE_SETS>>>")
  # The hooks need a runtime, which a test with a mock of it or a plugin that loads it later does not link.
  set(flavour "$<UPPER_CASE:$<GENEX_EVAL:$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>>>")
  set(can_be_hooked "${has_no_modules},$<NOT:$<STREQUAL:${flavour},NONE>>")
  set(in_cpp "$<$<AND:$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>,${can_be_hooked}>:${late}-include${header}>")
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
    "$<BUILD_INTERFACE:${with_nvcc};${with_clang};${in_cpp}>")
endfunction()

# Completes cuguard::compiled, cuguard::auto and cuguard::sanitize. The source tree and the installed package both call
# this, since the definitions must be built with the consumer's compiler and toolkit.
function(_cuguard_add_compiled_targets compiled auto sanitize)
  _cuguard_add_archive(cuguard_definitions cuguard-definitions)
  set_property(TARGET ${compiled} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<BUILD_INTERFACE:cuguard_definitions>")
  _cuguard_include_first(${auto} cuguard/auto.hpp)

  _cuguard_add_archive(cuguard_sanitizer cuguard-sanitizer)
  set_property(TARGET ${sanitize} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<BUILD_INTERFACE:cuguard_sanitizer>")
  _cuguard_include_first(${sanitize} cuguard/sanitize.hpp)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # For a target that has cuguard::auto too, whose header may come first.
    set_property(TARGET ${sanitize} APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS CUGUARD_DETAIL_SANITIZES)
  endif()
endfunction()
