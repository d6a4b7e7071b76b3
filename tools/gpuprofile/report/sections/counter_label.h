// A counter's name in a column that may be too narrow for it.
#pragma once

#include <string>

#include "text/columns.h"

namespace gpuprofile::tool {

/// Names differ in their middle, so the end that many share goes first.
inline std::string counter_label(std::string_view name, size_t width) {
  std::string label = printable(name);
  constexpr std::string_view common_end = "_sustained_elapsed";
  if (width_of(label) > width && label.ends_with(common_end))
    label.replace(label.size() - common_end.size(), common_end.size(), "…");
  return shortened(label, width);
}

}  // namespace gpuprofile::tool
