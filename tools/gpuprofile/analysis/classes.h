// The GPU's time by the class of its work.
#pragma once

#include <vector>

#include "analysis/profile.h"
#include "names/kernel_class.h"

namespace gpuprofile::tool {

struct ClassTotal {
  KernelClass kind{};
  Total total_ns = 0;
  Total count = 0;
};

/// Of kernels, copies, memsets and whole graphs. By time, descending.
std::vector<ClassTotal> classes_of(const Profile& profile);

}  // namespace gpuprofile::tool
