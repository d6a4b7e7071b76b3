# libdw is linked statically, with all that it unpacks debug information with.
static_dependency(dw elfutils/libdwfl.h libdw.a)
static_dependency(elf libelf.h libelf.a)
static_dependency(lzma lzma.h liblzma.a)
static_dependency(bzip2 bzlib.h libbz2.a)
# zlib is named by its file, so that it follows libdw even where the readers have linked it before.
target_link_libraries(dw INTERFACE elf "${zlib_ARCHIVE}" lzma bzip2 zstd ${CMAKE_DL_LIBS})

gpuprofile_part(symbols PUBLIC model PRIVATE dw)
