find_package(CLI11 REQUIRED)
gpuprofile_part(commands PRIVATE html top doctor nvprof counters running sink CLI11::CLI11)
