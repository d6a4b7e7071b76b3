gpuprofile_part(names PUBLIC record PRIVATE demangler)
