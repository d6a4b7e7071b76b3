find_package(simdjson REQUIRED GLOBAL)
gpuprofile_part(input PUBLIC model cli format PRIVATE simdjson::simdjson zstd zlib Threads::Threads)
