#include "analysis/cluster/absentees.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace gpuprofile::tool {
namespace {

/// Each rank is tried against this many of the largest crowds, which keeps the cost linear.
constexpr size_t crowds_tried = 8;

/// The ranks that are stuck in collectives of one name.
struct Namesakes {
  std::string_view name;
  std::set<OptionalInt> ranks;
  /// How many of that name the furthest of them had been through.
  Total ended = 0;
  /// They stalled between two ranks each. A pipeline's middle stages exchange twice as often as
  /// its ends, so having been through more shows nothing.
  bool in_pairs = false;
};

struct Waiting {
  /// The largest first.
  std::vector<Namesakes> crowds;
  std::set<OptionalInt> ranks;
  std::set<std::string_view> rank_sources;
};

Total times_ended(const Work& work, std::string_view name) {
  Total ended = 0;
  for (const KernelUse& use : work.kernels) ended += use.kernel->text == name ? use.count : 0;
  return ended;
}

Waiting waiting_in(const Run& run, const Profile& profile) {
  Waiting waiting;
  std::map<std::string_view, Namesakes> crowds;
  for (const ProcessSummary* summary : run.members) {
    const Work& work = profile.get<RankWork>().of(summary->id);
    for (const Stuck& stuck : profile.get<UnfinishedWork>().of(summary->id)) {
      const Role role = stuck.role;
      if (stuck.reason == UnfinishedReason::fault || role == Role::compute) continue;
      Namesakes& crowd = crowds[stuck.name];
      crowd.name = stuck.name;
      crowd.ranks.insert(summary->process.rank);
      crowd.ended = std::max(crowd.ended, times_ended(work, stuck.name));
      crowd.in_pairs |= role == Role::point_to_point && stuck.reason == UnfinishedReason::stalled;
      waiting.ranks.insert(summary->process.rank);
      waiting.rank_sources.insert(summary->process.rank_source);
    }
  }
  for (auto& [name, crowd] : crowds) waiting.crowds.push_back(std::move(crowd));
  std::ranges::sort(waiting.crowds, {}, [](const Namesakes& crowd) {
    return std::pair(-std::ssize(crowd.ranks), crowd.name);
  });
  return waiting;
}

/// For each rank, the process that launched most. A launcher or helper may claim the rank too.
std::map<OptionalInt, const ProcessSummary*> workers_in(const Run& run, const Profile& profile,
                                                        const Waiting& waiting) {
  const auto activity = [&](const ProcessSummary* summary) {
    return profile.get<RankWork>().of(summary->id).launches +
           Total{std::ssize(profile.get<UnfinishedWork>().of(summary->id))};
  };
  std::map<OptionalInt, const ProcessSummary*> workers;
  for (const ProcessSummary* summary : run.members) {
    if (activity(summary) == 0 && !waiting.rank_sources.contains(summary->process.rank_source))
      continue;
    const ProcessSummary*& worker = workers[summary->process.rank];
    if (worker == nullptr || activity(summary) > activity(worker)) worker = summary;
  }
  return workers;
}

bool is_awaited(const Work& work, const Namesakes& crowd) {
  const Total ended = times_ended(work, crowd.name);
  const bool takes_part = ended > 0 || crowd.ended == 0;
  return takes_part && (crowd.in_pairs || ended <= crowd.ended);
}

}  // namespace

Hangs hangs_in(const Run& run, const Profile& profile) {
  const auto& collectives = profile.get<Collectives>();
  const auto miscounts = [&](const ProcessSummary* each) {
    return collectives.miscounts(each->id);
  };
  if (std::ranges::any_of(run.members, miscounts)) return {};
  Hangs hangs = hangs_among(run.members, profile.get<Standings>(), [&](ProcessId process) {
    const std::span stuck = profile.get<UnfinishedWork>().of(process);
    return std::vector(stuck.begin(), stuck.end());
  });
  // These go back to the first call on which the ranks disagreed.
  if (const auto& earlier = collectives.of(run).mismatches; !earlier.empty())
    hangs.mismatches = earlier;
  return hangs;
}

std::vector<Absentee> guessed_absentees_in(const Run& run, const Profile& profile,
                                           const Hangs& hangs) {
  if (hangs.are_known || !hangs.no_shows.empty() || !hangs.mismatches.empty()) return {};
  Waiting waiting = waiting_in(run, profile);
  if (waiting.crowds.empty() || run.is_ambiguous()) return {};
  const auto workers = workers_in(run, profile, waiting);
  // A rank that is stuck in a collective is another's victim, unless there is nobody else. Then the
  // largest crowd is taken to be in the right one.
  const bool all_wait = waiting.ranks.size() == workers.size() &&
                        std::ssize(workers) >= run.first().world_size.value_or(0);
  waiting.crowds.resize(std::min(waiting.crowds.size(), all_wait ? 1 : crowds_tried));
  const std::set<OptionalInt>& blameless = all_wait ? waiting.crowds.front().ranks : waiting.ranks;

  std::vector<Absentee> found;
  for (const auto& [rank, summary] : workers) {
    if (blameless.contains(rank)) continue;
    const Work& work = profile.get<RankWork>().of(summary->id);
    const auto crowd = std::ranges::find_if(
        waiting.crowds, [&](const Namesakes& each) { return is_awaited(work, each); });
    if (crowd == waiting.crowds.end()) continue;
    found.push_back({.summary = summary,
                     .collective = crowd->name,
                     .waiters = crowd->ranks.size(),
                     .all_wait = all_wait});
  }
  return found;
}

}  // namespace gpuprofile::tool
