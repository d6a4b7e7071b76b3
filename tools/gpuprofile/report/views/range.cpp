// report --by range
#include <algorithm>

#include "report/sections/causes.h"
#include "report/views/view.h"
#include "text/columns.h"
#include "text/formatted.h"
#include "text/table.h"

namespace gpuprofile::tool {
namespace {

class RangeTable {
 public:
  explicit RangeTable(const Report& report)
      : tree_(report.profile.ranges()),
        totals_(report.profile.get<Timeline>().range_totals()),
        top_(report.top),
        // Asking for more rows is asking for the small ones too.
        least_share_(report.top > Report::default_top ? 0 : 0.005) {
    add_children(RangeTree::root);
  }

  std::vector<Row> rows;

 private:
  double share_of(Total ns) const { return ratio(ns, totals_[RangeTree::root].gpu_ns); }

  void add_row(std::string_view name, size_t depth, const RangeTotal& total) {
    constexpr size_t name_width = 50;
    const size_t indent = std::min(2 * depth, name_width / 2);
    const bool inferred = total.inferred_ns > 0;
    rows.push_back(
        {.name = std::string(indent, ' ') + shortened(printable(name), name_width - indent),
         .cells = {share_cell(share_of(total.gpu_ns)),
                   {(inferred ? "~" : "") + time_text(total.gpu_ns)},
                   {grouped(total.operations)},
                   {total.count > 0 ? grouped(total.count) : ""}}});
  }

  void add_children(RangeId parent) {
    const size_t depth = tree_[parent].depth;
    RangeTotal rest;
    RangeTotal outside{.operations = totals_[parent].operations, .gpu_ns = totals_[parent].gpu_ns};
    size_t shown = 0;
    for (const RangeId id : totals_.children(tree_, parent)) {
      const RangeTotal& total = totals_[id];
      outside.operations -= total.operations;
      outside.gpu_ns -= total.gpu_ns;
      if (shown < top_ && share_of(total.gpu_ns) >= least_share_) {
        ++shown;
        add_row(tree_[id].name, depth, total);
        add_children(id);
      } else {
        rest.operations += total.operations;
        rest.gpu_ns += total.gpu_ns;
      }
    }
    if (shown == 0 && depth > 0) return;
    if (rest.operations > 0) add_row("(smaller ranges)", depth, rest);
    if (outside.operations > 0) add_row(depth > 0 ? "(its own)" : "(in no range)", depth, outside);
  }

  const RangeTree& tree_;
  const RangeTotals& totals_;
  size_t top_;
  double least_share_;
};

void ranges_text(const Report& report, TerminalText& out) {
  const auto& timeline = report.profile.get<Timeline>();
  if (report.profile.ranges().size() == 1) {
    out.gap();
    out.paragraph({timeline.has_summaries()
                       ? "No ranges: summarised work has none. Run with [log] detail = launches."
                       : "No ranges: mark the program's phases with NVTX (nvtxRangePush, or "
                         "PyTorch's emit_nvtx), and run it with gpuprofile run."});
    return;
  }
  Table{.title = "Ranges",
        .columns = {{"share", Align::left}, {"GPU time"}, {"operations"}, {"count"}},
        .rows = RangeTable(report).rows}
      .draw(out);
  if (const Total ns = timeline.range_totals()[RangeTree::root].inferred_ns; ns > 0) {
    out.line(
        {{formatted("  ~ includes {} inferred: launched by another thread while the range was open",
                    time_text(ns)),
          Style::faint}});
  }
}

void list_below(const Profile& profile, RangeId parent, std::vector<RangeId>& ids) {
  for (const RangeId id :
       profile.get<Timeline>().range_totals().children(profile.ranges(), parent)) {
    ids.push_back(id);
    list_below(profile, id, ids);
  }
}

void ranges_json(const Report& report, JsonWriter& out) {
  const auto& timeline = report.profile.get<Timeline>();
  std::vector<RangeId> ids;
  list_below(report.profile, RangeTree::root, ids);
  out.key("ranges").objects(ids, [&](RangeId id) {
    const RangeTotal& total = timeline.range_totals()[id];
    out.field("name", report.profile.ranges()[id].name);
    write_path(out, report.profile.ranges(), report.profile.ranges()[id].parent);
    JSON_MEMBERS(out, total, count, cpu_ns, operations, gpu_ns, inferred_ns);
  });
}

}  // namespace

const Section views::range = {.text = ranges_text, .json = ranges_json};

}  // namespace gpuprofile::tool
