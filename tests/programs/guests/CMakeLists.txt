# What scenarios on the simulated GPU put into a process beside the profiler.

set(CMAKE_CXX_VISIBILITY_PRESET default)

# They run before a sanitizer has started, so they do without.
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all)

foreach(guest bad_disk driver_user leaping_clock other_profiler own_dlsym)
  add_library(${guest} MODULE ${guest}.cpp)
  set_target_properties(${guest} PROPERTIES PREFIX "")
  target_link_libraries(${guest} PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(fake_programs ${guest})
endforeach()
target_link_libraries(driver_user PRIVATE nvidia_headers)
target_link_libraries(other_profiler PRIVATE fake_cupti nvidia_headers)

if(NOT GPUPROFILE_SANITIZE)
  add_executable(sanitized sanitized.cpp)
  target_compile_options(sanitized PRIVATE -fsanitize=address)
  target_link_options(sanitized PRIVATE -fsanitize=address)
  add_dependencies(fake_programs sanitized)
endif()
