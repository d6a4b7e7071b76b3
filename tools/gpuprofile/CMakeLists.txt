foreach(part text cli model input symbols analysis report running counters doctor nvprof export
        html top commands)
  add_subdirectory(${part})
endforeach()

add_executable(gpuprofile_tool main.cpp)
target_link_libraries(gpuprofile_tool PRIVATE commands)
target_link_options(gpuprofile_tool PRIVATE LINKER:--gc-sections)
set_target_properties(gpuprofile_tool PROPERTIES
  OUTPUT_NAME gpuprofile
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
  INSTALL_RPATH "$ORIGIN/../lib/gpuprofile"
  BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS gpuprofile_tool DESTINATION bin)

# simdjson is packaged as a shared library only, so a copy travels with the command.
add_custom_command(TARGET gpuprofile_tool POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory "${PROJECT_BINARY_DIR}/lib/gpuprofile"
  COMMAND ${CMAKE_COMMAND} -E copy_if_different "$<TARGET_FILE:simdjson::simdjson>"
          "${PROJECT_BINARY_DIR}/lib/gpuprofile/$<TARGET_SONAME_FILE_NAME:simdjson::simdjson>"
  VERBATIM)
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/gpuprofile" DESTINATION lib PATTERN __pycache__ EXCLUDE)

add_subdirectory(manuals)
