// Which files were read, and how that went.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpuprofile::tool {

struct Inputs {
  std::vector<std::string> files;
  int64_t skipped_lines = 0;
  /// A sentence for each file that could not be read, or not all of it.
  std::vector<std::string> problems;
  /// If only a part of the run was asked for, a sentence that says which.
  std::string part;
};

}  // namespace gpuprofile::tool
