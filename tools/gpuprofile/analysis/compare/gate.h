// Whether a run has become slower than a limit allows.
#pragma once

#include <vector>

#include "analysis/compare/comparison.h"

namespace gpuprofile::tool {

/// Something that grew by more than the limit.
struct Excess {
  /// Null for the total.
  const Change* change = nullptr;
  Shift shift;
};

struct Gate {
  /// 0.05 for 5%.
  double limit = 0;
  std::vector<Excess> failures;
  /// Those that noise may explain. They fail nothing.
  std::vector<Excess> doubts;

  bool passed() const { return failures.empty(); }
};

/// The result points into `comparison`.
Gate gate_of(const Comparison& comparison, double limit);

}  // namespace gpuprofile::tool
