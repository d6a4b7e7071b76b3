// Kernels' names, cut down to what tells them apart.
#pragma once

#include <string>
#include <vector>

namespace gpuprofile::tool {

/// Printable, and no wider than `width`. A longer name keeps its first words, and those that set it
/// apart from the others, with "…" in the place of the rest.
std::vector<std::string> brief_names(std::vector<std::string> names, size_t width);

}  // namespace gpuprofile::tool
