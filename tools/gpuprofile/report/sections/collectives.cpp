// The calls to NCCL: how long the ranks waited for one another, and how fast the data then moved.
#include "analysis/cluster/rank_time.h"
#include "report/sections/section.h"
#include "report/sections/times.h"

namespace gpuprofile::tool {
namespace {

/// Summed over the processes.
struct Communication {
  Total total_ns = 0;
  /// Other work was running too. Empty where summaries hide it.
  std::optional<Total> hidden_ns = 0;
};

Communication communication_in(const Profile& profile) {
  Communication all;
  for (const ProcessSummary& each : profile.processes().all()) {
    const RankTime time = rank_time_of(profile, each.id);
    all.total_ns += time.communication_ns;
    all.hidden_ns = all.hidden_ns && time.overlap_ns
                        ? std::optional(*all.hidden_ns + *time.overlap_ns)
                        : std::nullopt;
  }
  return all;
}

Row row_of(const CollectiveRow& row) {
  const std::optional<double> bandwidth = row.bus_bytes_per_second();
  const bool is_timed = row.total_ns > 0;
  return {std::string(row.op == CollectiveOp::none ? "other" : word_for(row.op)),
          {{row.ranks ? grouped(*row.ranks) : "-"},
           {row.bytes ? bytes_text(*row.bytes) : "-"},
           {grouped(row.count)},
           {is_timed ? about(row.estimated) + time_text(row.total_ns) : "-"},
           row.matched > 0 ? share_cell(ratio(row.wait_ns, row.matched_ns)) : Cell{"-"},
           {bandwidth ? bandwidth_text(*bandwidth) : "-"}}};
}

void collectives_text(const Report& report, TerminalText& out) {
  const std::vector<CollectiveRow>& rows = report.profile.get<Collectives>().rows();
  if (rows.empty()) return;
  const Table table{
      .title = "Collectives",
      .columns = {
          {"ranks"}, {"size"}, {"count"}, {"total"}, {"waiting", Align::left}, {"bus bandwidth"}}};
  draw_top(report, out, table, rows, row_of);
  const auto [total_ns, hidden_ns] = communication_in(report.profile);
  std::string text = "Summed over the ranks.";
  if (hidden_ns) {
    text += formatted(" {} of all communication was hidden behind other work.",
                      percent_text(ratio(*hidden_ns, total_ns)));
  }
  out.paragraph({text, Style::faint}, {"  "});
}

void collectives_json(const Report& report, JsonWriter& out) {
  const auto& rows = report.profile.get<Collectives>().rows();
  out.key("collectives").objects(rows, [&](const CollectiveRow& row) {
    out.text_or_null("op", word_for(row.op));
    JSON_MEMBERS(out, row, ranks, bytes, count, total_ns, matched, estimated);
    out.field("wait_ns", row.matched > 0 ? std::optional(row.wait_ns) : std::nullopt);
    out.field("bus_bytes_per_second", row.bus_bytes_per_second());
  });
  const Communication all = communication_in(report.profile);
  out.key("communication").object([&] { JSON_MEMBERS(out, all, total_ns, hidden_ns); });
}

}  // namespace

const Section sections::collectives = {.text = collectives_text, .json = collectives_json};

}  // namespace gpuprofile::tool
