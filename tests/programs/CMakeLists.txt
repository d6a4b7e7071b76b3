# Ordinary CUDA programs, which know nothing of the profiler.

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
  set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
endif()
# Machine code for Hopper, and PTX for every other GPU that CUDA 13 knows.
set(CMAKE_CUDA_ARCHITECTURES 90-real 75-virtual)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
set(CMAKE_CUDA_STANDARD 17)
enable_language(CUDA)

function(program_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE nvidia_headers)
endfunction()

program_objects(program_kernels kernels.cu)
program_objects(shallow_dlopen shallow_dlopen.cpp)

# All that scenarios on the simulated GPU run.
add_custom_target(fake_programs)

# program(NAME [REAL_ONLY] SOURCES...): compiled once, as the target NAME_objects, and linked as
# real/NAME and fake/NAME, the targets NAME_real and NAME_fake.
function(program name)
  cmake_parse_arguments(PARSE_ARGV 1 program REAL_ONLY "" "")
  program_objects(${name}_objects ${program_UNPARSED_ARGUMENTS})
  link_program(${name} real CUDA::cudart_static)
  install(TARGETS ${name}_real DESTINATION gpu-suite/programs COMPONENT gpu-suite EXCLUDE_FROM_ALL)
  if(NOT program_REAL_ONLY)
    link_program(${name} fake fake_cudart)
    add_dependencies(${name}_fake fake_cupti)
    add_dependencies(fake_programs ${name}_fake)
  endif()
endfunction()

function(link_program name gpu runtime)
  add_executable(${name}_${gpu})
  target_link_libraries(${name}_${gpu} PRIVATE
    ${name}_objects program_kernels ${runtime} Threads::Threads ${CMAKE_DL_LIBS})
  if(GPUPROFILE_SANITIZE)
    target_link_libraries(${name}_${gpu} PRIVATE shallow_dlopen)
  endif()
  set_target_properties(${name}_${gpu} PROPERTIES LINKER_LANGUAGE CXX OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/programs/${gpu}")
endfunction()

# Each folder is a program of its name. One that needs more says so in its own CMakeLists.txt.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
foreach(entry ${entries})
  file(GLOB sources CONFIGURE_DEPENDS ${entry}/*.cpp ${entry}/*.cu)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${entry}/CMakeLists.txt")
    add_subdirectory(${entry})
  elseif(sources)
    program(${entry} ${sources})
  endif()
endforeach()

# For Python programs to call, as fake/steps.so.
add_library(steps_module MODULE)
target_link_libraries(steps_module PRIVATE steps_objects program_kernels fake_cudart)
set_target_properties(steps_module PROPERTIES LINKER_LANGUAGE CXX PREFIX "" OUTPUT_NAME steps
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/programs/fake")
add_dependencies(fake_programs steps_module)

# These are a file or two each.
program(demo demo.cpp demo_kernels.cu)
program(storm storm.cpp)

file(GLOB counter_sources CONFIGURE_DEPENDS counters*.cpp counters*.cu)
program(counters ${counter_sources})
