gpuprofile_part(model PUBLIC record text names Threads::Threads)
# libstdc++ 12's own stable_sort calls a deprecated function, which clang and clang-tidy report.
target_compile_options(model PUBLIC -Wno-error=deprecated-declarations)
