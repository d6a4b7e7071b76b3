gpuprofile_part(running PUBLIC cli PRIVATE model settings)
