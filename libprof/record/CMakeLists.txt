gpuprofile_part(record PUBLIC base)
target_compile_definitions(record PUBLIC GPUPROFILE_VERSION="${PROJECT_VERSION}")

# So that a square root is one instruction, and the library needs no libm.
target_compile_options(record PUBLIC -fno-math-errno)
