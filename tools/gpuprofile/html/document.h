// The report as one HTML file that needs no other.
#pragma once

#include <string>

#include "html/tracks.h"
#include "report/report.h"

namespace gpuprofile::tool::html {

/// False in a build that npm's packages were missing from.
bool has_page();

/// Uses the tracks' spans up.
std::string document(const Report& report, Tracks& tracks);

}  // namespace gpuprofile::tool::html
