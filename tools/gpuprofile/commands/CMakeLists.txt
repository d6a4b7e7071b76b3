find_package(CLI11 REQUIRED)
gpuprofile_part(commands PRIVATE html render readers settings metrics cupti sink zlib CLI11::CLI11)
