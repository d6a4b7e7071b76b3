gpuprofile_part(cubin PUBLIC base)
