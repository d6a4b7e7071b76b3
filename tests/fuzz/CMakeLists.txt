# Each folder of seeds is one run of the fuzzer that its name starts with: seeds/log-jsonl is for
# log.cpp. tools/fuzz links libFuzzer in. An ordinary build replays the seeds instead, as a test.

if(NOT TARGET report)
  return()
endif()

add_library(fuzz_support OBJECT)
target_include_directories(fuzz_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_sources(fuzz_support PRIVATE entry.cpp)
if(GPUPROFILE_FUZZ)
  target_link_options(fuzz_support INTERFACE -fsanitize=fuzzer)
else()
  target_sources(fuzz_support PRIVATE replay.cpp)
endif()

add_library(fuzz_reading STATIC reading.cpp)
target_include_directories(fuzz_reading PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(fuzz_reading PUBLIC input)

function(fuzzer name)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support ${ARGN})
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/* seeds/${name}-*/*)
  add_test(NAME fuzz.${name} COMMAND fuzz_${name} ${seeds})
endfunction()

fuzzer(config settings)
fuzzer(expression metrics)
fuzzer(kernel_name names)
fuzzer(log fuzz_reading)
fuzzer(report fuzz_reading report simdjson::simdjson)
fuzzer(zstd fuzz_reading zstd)
