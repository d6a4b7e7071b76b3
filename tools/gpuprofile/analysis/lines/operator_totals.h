// GPU time by PyTorch's operator: from its ranges, and where there are none, from native stacks.
#pragma once

#include <string>
#include <vector>

#include "analysis/profile.h"

namespace gpuprofile::tool {

struct OperatorTotal {
  std::string name;
  OriginWork work;
  /// Of its time: the kernel was in this operator at the launches whose native stack was taken.
  Total inferred_ns = 0;
  /// By time, descending.
  std::vector<std::pair<std::string, OriginWork>> shapes;
};

struct Operators {
  /// By time, descending.
  std::vector<OperatorTotal> rows;
  /// The work that has no operator.
  OriginWork rest;
  Total total_ns = 0;
};

Operators operators_of(const Profile& profile);

}  // namespace gpuprofile::tool
