gpuprofile_part(nvprof PUBLIC input PRIVATE counters)
