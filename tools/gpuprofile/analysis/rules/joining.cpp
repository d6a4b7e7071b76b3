#include "analysis/rules/joining.h"

#include <algorithm>
#include <map>

#include "analysis/cluster/runs.h"
#include "text/formatted.h"

namespace gpuprofile::tool::rules {

std::vector<Finding> in_each_run(const Profile& profile,
                                 std::vector<Finding> (*find)(const Profile&, const Run&)) {
  std::vector<Finding> found;
  for (const Run& run : runs_of(profile.processes())) {
    if (!run.has_ranks()) continue;
    for (Finding& finding : find(profile, run)) {
      finding.job = run.first().job;
      found.push_back(std::move(finding));
    }
  }
  return found;
}

std::vector<Finding> one_for_all_ranks(const Profile& profile, std::vector<Finding> findings,
                                       const std::function<bool(const Finding&)>& may_join) {
  const Processes& processes = profile.processes();
  std::vector<ProcessId> leaders(processes.size());
  for (const Run& run : runs_of(processes)) {
    for (const ProcessSummary* member : run.members) leaders[member->id] = run.members.front()->id;
  }
  const auto moment_of = [&](const Finding& finding) {
    const Instance example = finding.example.value_or(Instance());
    return Total{processes[example.process].process.epoch_ns.value_or(0)} + example.start_ns;
  };
  std::vector<Finding> joined;
  std::map<std::pair<ProcessId, std::string>, size_t> places;
  for (Finding& finding : findings) {
    if (!finding.rank || !finding.example || !may_join(finding)) {
      joined.push_back(std::move(finding));
      continue;
    }
    const auto [place, is_new] =
        places.try_emplace({leaders[finding.example->process], finding.kernel}, joined.size());
    Finding& kept = is_new ? joined.emplace_back() : joined[place->second];
    std::vector<int64_t> ranks = std::move(kept.ranks);
    ranks.push_back(*finding.rank);
    if (is_new || moment_of(finding) < moment_of(kept)) kept = std::move(finding);
    kept.ranks = std::move(ranks);
  }
  for (Finding& finding : joined) {
    if (finding.ranks.size() == 1) finding.ranks.clear();
    if (!finding.ranks.empty())
      finding.text +=
          formatted(" The same goes for {}.", counted(finding.ranks.size() - 1, "other rank"));
  }
  return joined;
}

}  // namespace gpuprofile::tool::rules
