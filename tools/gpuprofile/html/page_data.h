// The JSON that the page's scripts read. It is no interface: they always travel together.
#pragma once

#include <algorithm>
#include <string>

#include "html/picture.h"

namespace gpuprofile::tool::html {

/// In the page, where each < is spelled \u003c so that no name can end the script around it.
inline size_t embedded_size(std::string_view json) {
  return json.size() + (5 * std::ranges::count(json, '<'));
}

/// Sections of `report --json`, with as many rows as fit, and each kernel's histogram.
std::string figures_json(const Report& report);
/// Its times count from the start of the first column, so that a double holds them exactly.
std::string timeline_json(const Picture& picture, const Tracks& tracks);

}  // namespace gpuprofile::tool::html
