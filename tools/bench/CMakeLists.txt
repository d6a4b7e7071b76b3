add_library(floor MODULE floor.cpp)
target_link_libraries(floor PRIVATE cupti nvidia_headers)
target_link_options(floor PRIVATE -static-libstdc++ -static-libgcc "LINKER:--gc-sections,--exclude-libs,ALL")

if(TARGET gpuprofile_tool)
  add_test(NAME bench.runs COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/bench" torch_trace launches footprint counters source site estimates
           --simulated --rounds 1 --prefix "${PROJECT_BINARY_DIR}")
  set_tests_properties(bench.runs PROPERTIES ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)
endif()

install(TARGETS floor DESTINATION tools/bench COMPONENT gpu-suite EXCLUDE_FROM_ALL)
install(DIRECTORY . DESTINATION tools/bench USE_SOURCE_PERMISSIONS COMPONENT gpu-suite EXCLUDE_FROM_ALL
        FILES_MATCHING PATTERN "*.py" PATTERN "bench" PATTERN "__pycache__" EXCLUDE)
