gpuprofile_part(model PUBLIC record text names Threads::Threads)
