gpuprofile_part(analysis PUBLIC model symbols PRIVATE format)
