// From the words that the user typed to an exit status.
#pragma once

#include <string>
#include <vector>

namespace gpuprofile::tool {

/// `words` is without the program's own name.
int run_command_line(std::vector<std::string> words);

}  // namespace gpuprofile::tool
