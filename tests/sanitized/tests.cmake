# The same programs with the sanitizer and without, for scenarios/test_sanitize.py.
find_test_sources(sanitized_sources sanitized/programs.cu)
if(sanitized_sources)
  add_library(unguarded_file OBJECT sanitized/unguarded.cu)
  foreach(target sanitized_programs plain_programs)
    add_simulated_program(${target} sanitized/programs.cu)
    target_link_libraries(${target} PRIVATE unguarded_file cuguard_warnings Threads::Threads ${CMAKE_DL_LIBS})
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES 80-virtual CUDA_STANDARD 17)
  endforeach()
  target_link_libraries(sanitized_programs PRIVATE cuguard::sanitize)
  # The simulator takes a kernel's registers from its machine code.
  set_target_properties(sanitized_programs unguarded_file PROPERTIES CUDA_ARCHITECTURES 80)
endif()
