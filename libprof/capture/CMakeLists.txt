gpuprofile_part(capture PUBLIC record settings cupti PRIVATE cubin names metrics sink Threads::Threads)

# So that a prefetch for writing takes its line from the other cores. Older processors ignore it.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(capture PRIVATE -mprfchw)
endif()
