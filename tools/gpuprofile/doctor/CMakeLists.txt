gpuprofile_part(doctor PUBLIC cli settings PRIVATE input running cupti sink)
