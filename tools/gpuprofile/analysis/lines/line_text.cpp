#include "analysis/lines/line_text.h"

#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// Such as " (62%, backward)". Nearly all of the time needs no share.
std::string doubts_and_share(const Cost& cost, Total all_ns, bool says_kind) {
  std::string text;
  const auto add = [&](std::string_view word) {
    text.append(text.empty() ? "" : ", ").append(word);
  };
  if (all_ns > 0 && ratio(cost.ns, all_ns) < 0.95) add(percent_text(ratio(cost.ns, all_ns)));
  if (says_kind && 2 * cost.backward_ns > cost.ns) add("backward");
  if (says_kind && 2 * cost.inferred_ns > cost.ns) add("inferred");
  return text.empty() ? "" : " (" + text + ")";
}

}  // namespace

std::vector<const LineCost*> main_lines_inside(const LineCost& row) {
  constexpr size_t most = 2;
  std::vector<const LineCost*> chosen;
  for (const LineCost& each : row.inside) {
    if (chosen.size() < most && 5 * each.cost.ns > row.cost.ns) chosen.push_back(&each);
  }
  return chosen;
}

std::string line_name(const Places& places, const CodeLine& line) {
  return places.label_of(line) + (line.is_users() ? "" : " (library)");
}

std::string brief_line_text(const Places& places, const LineCost& row, Total all_ns) {
  return line_name(places, row.line) + doubts_and_share(row.cost, all_ns, true);
}

std::string line_text(const Places& places, const LineCost& row, Total all_ns) {
  std::string text = brief_line_text(places, row, all_ns);
  for (std::string_view joint = ", through "; const LineCost* inner : main_lines_inside(row)) {
    const bool is_all = ratio(inner->cost.ns, row.cost.ns) >= 0.95;
    text += formatted("{}{}{}", joint, places.label_of(inner->line),
                      is_all ? "" : doubts_and_share(inner->cost, all_ns, false));
    joint = " and ";
  }
  return text;
}

std::string lines_text(const Places& places, const Lines& lines) {
  if (lines.rows.empty()) return "";
  std::string text = line_text(places, lines.rows[0], lines.total.ns);
  if (lines.rows.size() > 1 && 10 * lines.rows[1].cost.ns >= lines.total.ns)
    text += ", and at " + brief_line_text(places, lines.rows[1], lines.total.ns);
  return text;
}

}  // namespace gpuprofile::tool
