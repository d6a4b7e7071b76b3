#include "text/strip.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

namespace gpuprofile::tool {

std::string strip(std::span<const double> shares) {
  constexpr auto levels =
      std::to_array<std::string_view>({" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"});
  constexpr long full = levels.size() - 1;
  std::string text;
  for (const double share : shares)
    text += levels.at(share > 0 ? std::max(std::lround(std::min(share, 1.0) * full), 1L) : 0);
  return text;
}

}  // namespace gpuprofile::tool
