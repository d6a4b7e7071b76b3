// Chooses the stretches of time that thinning leaves whole.
#pragma once

#include <cstdint>
#include <vector>

#include "html/picture.h"

namespace gpuprofile::tool::html {

/// As many of those that the page leads to as fit `budget` marks, the most important first. What
/// is left of it goes to the time around the typical step. They are in order, and do not touch.
/// Each also costs `cut_cost`, for the merged marks that it cuts in two.
std::vector<Window> spared_windows(const Report& report, const Picture& picture,
                                   const Census& census, int64_t budget, int64_t cut_cost);

}  // namespace gpuprofile::tool::html
