gpuprofile_part(record PUBLIC base)
target_compile_definitions(record PUBLIC GPUPROFILE_VERSION="${PROJECT_VERSION}")
