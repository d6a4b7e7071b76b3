#include "report/sections/causes.h"

#include <algorithm>

namespace gpuprofile::tool {

std::vector<Cause> causes_by_time(const ByCause& idle) {
  std::vector<Cause> causes;
  for (size_t i = 0; i < idle.ns.size(); ++i) {
    if (idle.ns.at(i) > 0) causes.push_back(static_cast<Cause>(i));
  }
  std::ranges::sort(causes, {}, [&](Cause cause) { return std::pair(-idle[cause], cause); });
  return causes;
}

std::string_view meaning_of(Cause cause) {
  constexpr std::array<std::string_view, cause_names.size()> meanings = {
      "the host had waited for the GPU, so nothing was queued",
      "the host was allocating memory",
      "the host was freeing memory",
      "the host was loading or compiling code",
      "the host could not launch fast enough",
      "the host was doing something else",
      "the log does not show what happened",
  };
  return meanings.at(static_cast<size_t>(cause));
}

void write_whose(JsonWriter& out, const ProcessSummary& process) {
  out.text_or_null("host", process.process.host);
  out.field("pid", process.process.pid);
  out.field("rank", process.process.rank);
}

void write_path(JsonWriter& out, const RangeTree& tree, RangeId id) {
  std::vector<std::string_view> names;
  for (const RangeId each : tree.lineage(id)) names.emplace_back(tree[each].name);
  out.key("ranges").list(names);
}

}  // namespace gpuprofile::tool
