// What the usual report and its views show alike of jobs and their ranks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/cluster/runs.h"
#include "report/report.h"
#include "text/terminal_text.h"

namespace gpuprofile::tool {

/// What the usual report has a table of.
enum class Listing : uint8_t { processes, ranks, jobs };
Listing listing_of(const std::vector<Run>& runs);

void draw_ranks(const Report& report, const Run& run, TerminalText& out);

/// "cut off", "lost 12", or nothing.
std::string trouble_of(const ProcessSummary& summary);

}  // namespace gpuprofile::tool
