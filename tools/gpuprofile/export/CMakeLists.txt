gpuprofile_part(export PUBLIC input analysis PRIVATE nvprof zlib)
