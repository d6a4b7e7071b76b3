// The report as one HTML file that needs no other.
#pragma once

#include <algorithm>
#include <string>

#include "html/gpu_models.h"
#include "html/picture.h"

namespace gpuprofile::tool::html {

/// False in a build that npm's packages were missing from.
bool has_page();

/// Uses the tracks' spans up.
std::string document(const Report& report, Tracks& tracks, const GpuModels& models);

// The JSON that the page's scripts read. It is no interface: they always travel together.

/// In the page, where each < is spelled \u003c so that no name can end the script around it.
inline size_t embedded_size(std::string_view json) {
  return json.size() + (5 * std::ranges::count(json, '<'));
}

/// `report --json` with as many rows as fit, the same of the steady loop, and each kernel's
/// histogram.
std::string figures_json(const Report& report, const GpuModels& models);
/// Its times count from the start of the first column, so that a double holds them exactly.
std::string timeline_json(const Report& report, const Picture& picture, const Tracks& tracks);

}  // namespace gpuprofile::tool::html
