// What the report cannot say, and how to get it.
#include "analysis/blind_spots.h"
#include "report/sections/section.h"

namespace gpuprofile::tool {
namespace {

void missing_text(const Report& report, TerminalText& out) {
  const std::vector<BlindSpot> spots = blind_spots_of(report.profile);
  if (!spots.empty()) out.heading("Not known");
  for (const BlindSpot& spot : spots) out.paragraph({spot.text, Style::faint}, {"  "});
}

void missing_json(const Report& report, JsonWriter& out) {
  out.key("missing").objects(blind_spots_of(report.profile),
                             [&](const BlindSpot& spot) { JSON_MEMBERS(out, spot, code, text); });
}

}  // namespace

const Section sections::missing = {.text = missing_text, .json = missing_json};

}  // namespace gpuprofile::tool
