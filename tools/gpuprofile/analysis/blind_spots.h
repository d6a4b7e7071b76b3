// What the logs cannot tell, and how to get it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/profile.h"

namespace gpuprofile::tool {

struct BlindSpot {
  std::string_view code;
  std::string text;
  /// It is a reason why work has no line of code.
  bool is_about_lines = false;
};

std::vector<BlindSpot> blind_spots_of(const Profile& profile);

/// Why the gaps between the logged operations may not be the program's own idle time, or empty.
std::string_view doubt_about_gaps(const Profile& profile);

/// The sentence that says how to get what `setting` gives, which a table has under no setting.
std::string how_to_get(const Profile& profile, std::string_view setting);

}  // namespace gpuprofile::tool
