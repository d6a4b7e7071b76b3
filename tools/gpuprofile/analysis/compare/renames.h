// Kernels that may only have been renamed between two runs.
#pragma once

#include <string>
#include <vector>

#include "analysis/compare/comparison.h"

namespace gpuprofile::tool {

struct Rename {
  std::string from;
  std::string to;
};

/// The only kernel that is gone with the only one that is new. Where there are more, those whose
/// names begin more like each other's than like any third.
std::vector<Rename> likely_renames(const Comparison& comparison);

}  // namespace gpuprofile::tool
