find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# Each folder tests the target of the same name, and is one program.
file(GLOB folders LIST_DIRECTORIES true RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *)
list(REMOVE_ITEM folders CMakeLists.txt)
foreach(part IN LISTS folders)
  if(NOT TARGET ${part})
    continue()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cpp)
  add_executable(${part}_test ${sources})
  gpuprofile_unite(${part}_test)
  target_link_libraries(${part}_test PRIVATE ${part} GTest::gmock_main rapidcheck)
  # Unoptimised tests compile in half the time; what they test is still built as shipped.
  target_compile_options(${part}_test PRIVATE -O0)
  target_compile_definitions(${part}_test PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_test(NAME unit.${part} COMMAND ${part}_test)
  set_tests_properties(unit.${part} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endforeach()
target_compile_definitions(metrics_test PRIVATE REAL_CUPTI="${CUDA_cupti_LIBRARY}")
target_link_libraries(cubin_test PRIVATE nvidia_headers ${CMAKE_DL_LIBS})
target_compile_definitions(cubin_test PRIVATE REAL_CUPTI="${CUDA_cupti_LIBRARY}"
                           CUBIN_DIR="${PROJECT_BINARY_DIR}/tests/programs/fake")
