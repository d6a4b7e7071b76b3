// How one of today's metrics is combined across launches, which the end of its name tells.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "record/kinds.h"

namespace gpuprofile {

inline Combine combine_by_ending(std::string_view metric) {
  // `.avg` is over the chip's units, not over time, so it adds up.
  constexpr auto rules = std::to_array<std::pair<std::string_view, Combine>>({
      {".sum", Combine::sum},
      {".avg", Combine::sum},
      {".max", Combine::max},
      {".min", Combine::min},
      {".peak_sustained_active", Combine::sum},
      {".peak_sustained_elapsed", Combine::sum},
  });
  for (const auto& [ending, rule] : rules) {
    if (metric.ends_with(ending)) return rule;
  }
  return Combine::mean;
}

}  // namespace gpuprofile
