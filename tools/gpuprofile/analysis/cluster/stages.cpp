#include "analysis/cluster/stages.h"

#include <map>
#include <set>

#include "analysis/cluster/peers.h"

namespace gpuprofile::tool {
namespace {

/// Processes that are linked, directly or through others.
class Linked {
 public:
  ProcessId leader_of(ProcessId process) {
    const auto parent_of = [&](ProcessId child) -> ProcessId& {
      return parents_.try_emplace(child, child).first->second;
    };
    while (parent_of(process) != process)
      process = parent_of(process) = parent_of(parent_of(process));
    return process;
  }
  void link(ProcessId one, ProcessId other) {
    const ProcessId leader = leader_of(other);
    parents_[leader_of(one)] = leader;
  }
  bool is_empty() const { return parents_.empty(); }

 private:
  std::map<ProcessId, ProcessId> parents_;
};

/// Those of two or more.
std::vector<Stage> groups_in(const Run& run, Linked& linked) {
  std::map<ProcessId, size_t> places;
  std::vector<Stage> found;
  for (const ProcessSummary* summary : run.members) {
    const auto [place, is_new] = places.try_emplace(linked.leader_of(summary->id), found.size());
    (is_new ? found.emplace_back() : found[place->second]).push_back(summary);
  }
  std::erase_if(found, [](const Stage& stage) { return stage.size() < 2; });
  return found;
}

Linked pipelines_in(const Run& run, const Standings& standings, const Rosters& rosters) {
  Linked pipelines;
  for (const ProcessSummary* summary : run.members) {
    for (const auto& [series, number] : standings.of(summary->id).ended) {
      const auto roster = rosters.find(series.communicator);
      if (!series.is_of_messages() || roster == rosters.end()) continue;
      const auto& members = roster->second.by_member;
      if (members.contains(series.from) && members.contains(series.to))
        pipelines.link(members.at(series.from), members.at(series.to));
    }
  }
  return pipelines;
}

/// A communicator lies within a stage if each of its members is in another pipeline.
std::vector<Stage> by_communicators(const Run& run, const Standings& standings) {
  const Rosters rosters = rosters_of(run.members, standings);
  Linked pipelines = pipelines_in(run, standings, rosters);
  if (pipelines.is_empty()) return {};
  Linked stages;
  for (const auto& [id, roster] : rosters) {
    std::set<ProcessId> crossed;
    for (const ProcessId member : roster.processes) crossed.insert(pipelines.leader_of(member));
    if (crossed.size() < roster.processes.size()) continue;
    for (const ProcessId member : roster.processes) stages.link(member, roster.processes.front());
  }
  return groups_in(run, stages);
}

/// Replicas that serve apart never wait for one another. Ranks with no known calls go together.
std::vector<Stage> by_calls(const Run& run, const Standings& standings) {
  Linked linked;
  std::map<CommunicatorId, ProcessId> first_users;
  for (const ProcessSummary* summary : run.members) {
    std::set<CommunicatorId> used = standings.of(summary->id).used;
    if (used.empty()) used.emplace();
    for (const CommunicatorId id : used)
      linked.link(summary->id, first_users.try_emplace(id, summary->id).first->second);
  }
  return groups_in(run, linked);
}

/// Stages with the same kernels may still have different numbers of layers.
std::vector<Stage> by_kernels(const Run& run, const RankWork& work) {
  std::vector<Stage> found;
  for (const Peers& peers : peers_in(run, work)) {
    std::map<int64_t, Stage> by_launches;
    for (const Peer& peer : peers)
      by_launches[work.of(peer.summary->id).launches].push_back(peer.summary);
    for (auto& [launches, stage] : by_launches) found.push_back(std::move(stage));
  }
  return found;
}

}  // namespace

std::vector<Stage> stages_of(const Run& run, const Profile& profile) {
  const auto& work = profile.get<RankWork>();
  const auto is_stage = [&](const ProcessSummary* each) { return work.of(each->id).is_stage(); };
  // One message between two ranks does not make a pipeline of the others.
  if (2 * std::ranges::count_if(run.members, is_stage) <= std::ssize(run.members))
    return by_calls(run, profile.get<Standings>());
  std::vector<Stage> stages = by_communicators(run, profile.get<Standings>());
  return stages.empty() ? by_kernels(run, work) : stages;
}

}  // namespace gpuprofile::tool
