gpuprofile_part(format PUBLIC record names settings)
