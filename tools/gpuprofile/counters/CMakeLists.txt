gpuprofile_part(counters PUBLIC cli metrics PRIVATE doctor)
