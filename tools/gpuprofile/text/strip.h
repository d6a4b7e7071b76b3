// A figure over time, in one line of text.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <string_view>

namespace gpuprofile::tool {

/// One column for each share from 0 to 1, in eighths of its height. Only 0 is left blank, and a
/// negative share is one that was not measured.
inline std::string strip(std::span<const double> shares) {
  constexpr auto levels =
      std::to_array<std::string_view>({" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"});
  constexpr long full = levels.size() - 1;
  std::string text;
  for (const double share : shares) {
    const long level = share > 0 ? std::max(std::lround(std::min(share, 1.0) * full), 1L) : 0;
    text += share < 0 ? "·" : levels.at(level);
  }
  return text;
}

}  // namespace gpuprofile::tool
