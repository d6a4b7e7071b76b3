// What the sections about idle time, steps and memory say alike.
#pragma once

#include <algorithm>
#include <vector>

#include "analysis/timeline/gap_finder.h"
#include "text/json_writer.h"

namespace gpuprofile::tool {

/// Those that have any, descending.
inline std::vector<Cause> causes_by_time(const ByCause& idle) {
  std::vector<Cause> causes;
  for (const CauseRow& row : all_causes) {
    if (idle[row.cause] > 0) causes.push_back(row.cause);
  }

  std::ranges::stable_sort(causes, {}, [&](Cause cause) { return -idle[cause]; });
  return causes;
}

/// The keys `process_index`, `host`, `pid` and `rank`.
inline void write_whose(JsonWriter& out, const ProcessSummary& process) {
  out.field("process_index", process.index);
  out.text_or_null("host", process.process.host);
  JSON_MEMBERS(out, process.process, pid, rank);
}

/// The key `ranges`, outermost first.
inline void write_path(JsonWriter& out, const RangeTree& tree, RangeId id) {
  std::vector<std::string_view> names;
  for (const RangeId each : tree.lineage(id)) names.emplace_back(tree[each].name);
  out.key("ranges").list(names);
}

}  // namespace gpuprofile::tool
