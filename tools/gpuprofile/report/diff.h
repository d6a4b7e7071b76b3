// What changed between two runs, as text and as JSON.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/busy_time.h"
#include "analysis/compare/caveats.h"
#include "analysis/compare/gate.h"

namespace gpuprofile::tool {

struct Diff {
  const Comparison& comparison;
  Usage before;
  Usage after;
  std::vector<Caveat> caveats;
  std::optional<Gate> gate;
  /// How many rows the text gets. JSON has them all.
  size_t top = 0;
};

std::string diff_text(const Diff& diff, bool colour);
std::string diff_json(const Diff& diff);

}  // namespace gpuprofile::tool
