// The middle of some figures and their spread, neither of which a few outliers move.
#pragma once

#include <algorithm>
#include <vector>

namespace gpuprofile::tool {

/// The lower of two middles, so that of two ranks the faster is the standard. Needs a value.
template <class T>
T median_of(std::vector<T> values) {
  const auto middle = values.begin() + ((std::ssize(values) - 1) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The median distance from `middle`.
template <class T>
T deviation_of(std::vector<T> values, T middle) {
  for (T& value : values) value = std::max(value, middle) - std::min(value, middle);
  return median_of(std::move(values));
}

}  // namespace gpuprofile::tool
