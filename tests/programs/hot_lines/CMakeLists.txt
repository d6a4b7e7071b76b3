program(hot_lines main.cpp kernels.cu unmarked.cu)
set_source_files_properties(kernels.cu PROPERTIES COMPILE_OPTIONS -lineinfo)

# cubin(NAME SOURCE OPTIONS...): NAME.cubin, for the simulation and the tests of line tables.
function(cubin name source)
  set(output "${PROJECT_BINARY_DIR}/tests/programs/fake/${name}.cubin")
  add_custom_command(OUTPUT "${output}" DEPENDS ${source} curves.cuh VERBATIM
    COMMAND "${CMAKE_CUDA_COMPILER}" -ccbin "${CMAKE_CUDA_HOST_COMPILER}" -cubin ${ARGN}
            "-I${PROJECT_SOURCE_DIR}/tests" "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${output}")
  add_custom_target(${name}_cubin ALL DEPENDS "${output}")
  add_dependencies(fake_programs ${name}_cubin)
endfunction()

cubin(hot_lines kernels.cu -arch=sm_90 -lineinfo)
cubin(hot_lines_turing kernels.cu -arch=sm_75 -lineinfo)
cubin(unmarked unmarked.cu -arch=sm_90)
