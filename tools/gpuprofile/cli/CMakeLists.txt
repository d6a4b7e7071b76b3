gpuprofile_part(cli PUBLIC text)
