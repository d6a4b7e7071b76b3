gpuprofile_part(top PUBLIC input PRIVATE report)
