add_library(library SHARED borrower.cpp dlsym.cpp entry.cpp imports.cpp lifetime.cpp
            lookups.cpp nccl_plugin.cpp other_profilers.cpp python_api.cpp redirects.cpp
            sigterm.cpp)
target_link_libraries(library PRIVATE capture sink)
set_target_properties(library PROPERTIES
  OUTPUT_NAME gpuprofile
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

set_source_files_properties(dlsym.cpp PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-O2")

# It needs glibc alone, and is never unloaded: NVTX and the driver may close it while its threads run.
target_link_options(library PRIVATE
  -static-libstdc++ -static-libgcc
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  "LINKER:--gc-sections,--as-needed,-z,nodelete")

# libstdc++ keeps the to_chars that we use beside code that names these two functions of libm's.
# That code is discarded, and with the names hidden libm is not asked for, which would slow the
# start of every process that preloads us.
target_link_options(library PRIVATE "LINKER:--wrap=fegetround,--wrap=fesetround")

# Two mappings instead of four, for the same reason.
target_link_options(library PRIVATE "LINKER:-z,noseparate-code")

# The thread sanitizer calls sigaction as it starts, before instrumented code can run.
if(GPUPROFILE_SANITIZE MATCHES thread)
  set_source_files_properties(sigterm.cpp PROPERTIES COMPILE_OPTIONS "-fno-sanitize=thread;-O2")
endif()

install(TARGETS library LIBRARY DESTINATION lib)
