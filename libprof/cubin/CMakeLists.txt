gpuprofile_part(cubin)
