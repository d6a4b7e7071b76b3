gpuprofile_part(report PUBLIC analysis cli PRIVATE names)
