# A simulated GPU behind stand-ins for NVIDIA's libraries. It is never installed.

set(CMAKE_CXX_VISIBILITY_PRESET default)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/lib")

# fake_library(NAME SOVERSION FOLDERS...): libNAME.so.SOVERSION, as the target fake_NAME.
function(fake_library name soversion)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(fake_${name} SHARED ${sources})
  gpuprofile_unite(fake_${name})
  set_target_properties(fake_${name} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION ${soversion} BUILD_RPATH_USE_ORIGIN ON)
  target_include_directories(fake_${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/..")
  target_link_libraries(fake_${name} PRIVATE nvidia_headers Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(fake_${name} PRIVATE LINKER:--no-undefined)
  # An RPATH, unlike a RUNPATH, beats an LD_LIBRARY_PATH that leads to the real libraries.
  target_link_options(fake_${name} PUBLIC LINKER:--disable-new-dtags)
endfunction()

fake_library(cuda 1 driver)
# As in the real one, no preloaded library changes what its own names mean to it.
target_link_options(fake_cuda PRIVATE LINKER:-Bsymbolic-functions)
fake_library(cudart ${CUDAToolkit_VERSION_MAJOR} runtime)
fake_library(cupti ${CUDAToolkit_VERSION_MAJOR} cupti counters)
fake_library(nvidia-ml 1 nvml)
target_link_libraries(fake_nvidia-ml PRIVATE fake_cuda)
add_dependencies(fake_cupti fake_nvidia-ml)
target_link_libraries(fake_cudart PRIVATE fake_cuda)
target_link_libraries(fake_cupti PRIVATE fake_cuda)

find_library(cupti_LIBRARY NAMES cupti libcupti.so.${CUDAToolkit_VERSION_MAJOR} REQUIRED
             HINTS "${CUDAToolkit_LIBRARY_DIR}" "${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/lib64")
target_compile_definitions(fake_cupti PRIVATE REAL_CUPTI_PATH="${cupti_LIBRARY}")

find_package(GTest REQUIRED)
include(GoogleTest)
add_executable(fake_habits_test habits_test.cpp)
target_link_libraries(fake_habits_test PRIVATE fake_cuda fake_cupti nvidia_headers GTest::gtest_main)
gtest_add_tests(TARGET fake_habits_test TEST_PREFIX fake_cuda.)
