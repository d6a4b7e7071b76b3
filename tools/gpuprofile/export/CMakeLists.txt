gpuprofile_part(export PUBLIC input PRIVATE analysis nvprof zlib)
