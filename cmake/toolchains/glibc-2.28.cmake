# conda-forge's compiler and libraries, as tools/package installs them. What they build runs on any
# Linux with glibc 2.28 or later.
cmake_path(SET conda NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../.deps/package")
set(CMAKE_CXX_COMPILER "${conda}/bin/x86_64-conda-linux-gnu-g++")
list(PREPEND CMAKE_PREFIX_PATH "${conda}")
# manylinux_2_28 allows only the libstdc++ of GCC 8 to be linked dynamically.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -Wl,-rpath-link,${conda}/lib")
