// What, other than the program, may explain a difference between two runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/compare/comparison.h"

namespace gpuprofile::tool {

struct Caveat {
  std::string_view code;
  std::string text;
};

std::vector<Caveat> caveats_of(const Profile& before, const Profile& after,
                               const Comparison& comparison);

}  // namespace gpuprofile::tool
