// The work of the start-up and the end, which the tables of the steady loop leave out.
#include <algorithm>
#include <map>

#include "report/sections/section.h"
#include "report/views/view.h"

namespace gpuprofile::tool {
namespace {

struct Amount {
  Total ns = 0;
  Total count = 0;
};

void add_work(const Profile& profile, int sign, std::map<std::string, Amount>& by_name) {
  const auto add = [&](const std::string& name, const Durations& times) {
    by_name[name].ns += sign * times.total_ns();
    by_name[name].count += sign * Total{times.count()};
  };
  for (const KernelSummary& kernel : profile.get<KernelTotals>().sorted())
    add(kernel.base_name, kernel.times);
  for (const CopySummary* copy : profile.get<CopyTotals>().sorted()) add(copy->name, copy->times);
  for (const GraphSummary* graph : profile.get<GraphTotals>().sorted())
    add("whole graphs", graph->times);
}

void outside_text(const Report& report, TerminalText& out) {
  constexpr size_t usual_rows = 5;
  if (!report.study.steady) return;
  std::map<std::string, Amount> by_name;
  add_work(report.study.whole, 1, by_name);
  add_work(*report.study.steady, -1, by_name);
  std::erase_if(by_name, [](const auto& each) { return each.second.count <= 0; });
  std::vector<std::pair<std::string, Amount>> rows(by_name.begin(), by_name.end());
  std::ranges::stable_sort(rows, {}, [](const auto& row) { return -row.second.ns; });
  Total all_ns = 0;
  for (const auto& [name, amount] : rows) all_ns += amount.ns;

  Table table{.title = "Outside the steady loop",
              .columns = {{"share", Align::left}, {"total"}, {"count"}},
              .names_kernels = true};
  for (const auto& [name, amount] : report.shown(rows)) {
    if (table.rows.size() == usual_rows && report.top <= Report::default_top) break;
    table.rows.push_back(
        {name,
         {share_cell(ratio(amount.ns, all_ns)), {time_text(amount.ns)}, {grouped(amount.count)}}});
  }
  if (rows.empty()) return;
  table.draw(out);
  out.line(
      {{"  The tables above are of the loop alone. --by kernel and --json cover the whole run.",
        Style::faint}});
}

}  // namespace

const Section sections::outside = {.text = outside_text, .json = no_further_keys};

}  // namespace gpuprofile::tool
