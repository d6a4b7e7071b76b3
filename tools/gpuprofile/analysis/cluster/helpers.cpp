#include "analysis/cluster/helpers.h"

#include <map>
#include <tuple>

namespace gpuprofile::tool {
namespace {

/// In Unix time. Empty if the log does not say.
std::optional<std::pair<Total, Total>> life_of(const ProcessSummary& summary) {
  // An idle process writes a line this often, and may have been killed just before the next.
  constexpr Total heartbeat_ns = 10'000'000'000;
  if (!summary.process.epoch_ns) return {};
  const Total start_ns = *summary.process.epoch_ns;
  return {
      {start_ns, start_ns + summary.last_seen_ns.value_or(0) + (summary.end ? 0 : heartbeat_ns)}};
}

bool may_help(const ProcessSummary& idle, const ProcessSummary& working) {
  const auto one = life_of(idle);
  const auto other = life_of(working);
  return one && other && one->first <= other->second && other->first <= one->second &&
         (!idle.process.rank || idle.process.rank == working.process.rank);
}

}  // namespace

void find_helpers(Processes& processes, const RankWork& work) {
  struct Neighbours {
    std::vector<const ProcessSummary*> working;
    std::vector<const ProcessSummary*> idle;
  };
  std::map<std::tuple<std::string_view, OptionalInt, std::string_view>, Neighbours> places;
  for (const ProcessSummary* summary : processes.sorted()) {
    const Process& p = summary->process;
    const Work& done = work.of(summary->id);
    // Its `end` line may count work that the log lacks.
    const bool works = done.launches > 0 || !done.devices.empty() || done.last.end_ns ||
                       done.summarised ||
                       (summary->end && (summary->end->kernels > 0 || summary->end->lost > 0));
    Neighbours& neighbours = places[{p.host, p.uid, p.job}];
    (works ? neighbours.working : neighbours.idle).push_back(summary);
  }
  for (const auto& [place, neighbours] : places) {
    for (const ProcessSummary* idle : neighbours.idle) {
      const auto helped = std::ranges::find_if(
          neighbours.working, [&](const ProcessSummary* each) { return may_help(*idle, *each); });
      if (helped != neighbours.working.end()) processes.set_helper(idle->id, (*helped)->id);
    }
  }
}

}  // namespace gpuprofile::tool
