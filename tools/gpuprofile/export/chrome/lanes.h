// Viewers hide a slice that overlaps another on its track without nesting in it.
#pragma once

#include <optional>
#include <vector>

#include "text/units.h"

namespace gpuprofile::tool::chrome {

/// Shares one track's slices out among lanes in which none is hidden.
class Lanes {
 public:
  static constexpr size_t max_lanes = 4096;

  /// Unless `nests`, a slice that lies within another gets its own lane too.
  explicit Lanes(bool nests = false) : nests_(nests) {}

  /// Takes slices by their start, the longer first. Gives the first lane that fits, if any does.
  std::optional<size_t> place(Total start_ns, Total end_ns) {
    for (size_t lane = 0; lane < max_lanes; ++lane) {
      if (lane == open_.size()) open_.emplace_back();
      std::vector<Total>& ends = open_[lane];
      while (!ends.empty() && ends.back() <= start_ns) ends.pop_back();
      if (!ends.empty() && (!nests_ || end_ns > ends.back())) continue;
      ends.push_back(end_ns);
      return lane;
    }
    return std::nullopt;
  }

 private:
  bool nests_;
  /// For each lane, the ends of the slices that are open, innermost last.
  std::vector<std::vector<Total>> open_;
};

}  // namespace gpuprofile::tool::chrome
