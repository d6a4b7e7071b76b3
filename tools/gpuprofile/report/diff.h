// What changed between two runs, as text and as JSON.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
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

inline std::string_view word_for(Trend verdict) {
  constexpr auto words =
      std::to_array<std::string_view>({"same", "slower", "faster", "more", "fewer", "new", "gone"});
  return words.at(static_cast<size_t>(verdict));
}

std::string diff_text(const Diff& diff, bool colour);
std::string diff_json(const Diff& diff);

}  // namespace gpuprofile::tool
