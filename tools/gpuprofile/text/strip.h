// A figure over time, in one line of text.
#pragma once

#include <span>
#include <string>

namespace gpuprofile::tool {

/// One column for each share from 0 to 1, in eighths of its height. Only 0 is left blank.
std::string strip(std::span<const double> shares);

}  // namespace gpuprofile::tool
