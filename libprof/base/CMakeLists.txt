gpuprofile_part(base)
