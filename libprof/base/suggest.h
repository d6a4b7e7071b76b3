// "Did you mean ...?"
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/text.h"

namespace gpuprofile {

/// The candidate that is the fewest edits from `word`, ignoring letter case. Empty if there is
/// none.
std::string nearest(std::string_view word, std::span<const std::string> candidates);

}  // namespace gpuprofile
