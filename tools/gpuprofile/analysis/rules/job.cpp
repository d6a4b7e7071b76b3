// Ranks that are not there, or do not meet the others.

#include "analysis/cluster/absentees.h"
#include "analysis/collectives/hang_text.h"
#include "analysis/moment_text.h"
#include "analysis/rules/joining.h"
#include "analysis/rules/locating.h"
#include "analysis/rules/rules.h"
#include "model/other_profilers.h"
#include "text/formatted.h"

namespace gpuprofile::tool::rules {
namespace {

/// More missing ranks than this share one finding.
constexpr Total most_missing_named = 64;
constexpr size_t most_gaps_listed = 8;

/// The first and the last of ranks in a row that have no log.
using RankGap = std::pair<int64_t, int64_t>;

std::vector<RankGap> gaps_in(const Run& run) {
  const int64_t size = run.first().world_size.value_or(0);
  std::vector<RankGap> gaps;
  int64_t next = 0;
  for (const ProcessSummary* summary : run.members) {
    const int64_t rank = summary->process.rank.value_or(0);
    if (rank < next || rank >= size) continue;
    if (rank > next) gaps.emplace_back(next, rank - 1);
    next = rank + 1;
  }
  if (next < size) gaps.emplace_back(next, size - 1);
  return gaps;
}

/// "1-3, 5"
std::string gaps_text(const std::vector<RankGap>& gaps) {
  std::string text;
  for (size_t listed = 0; const auto& [first, last] : gaps) {
    if (listed++ == most_gaps_listed) return text + " and more";
    text += formatted("{}{}", text.empty() ? "" : ", ", first);
    if (last > first) text += formatted("-{}", last);
  }
  return text;
}

std::string why_missing(const Run& run) {
  const ProcessSummary* twice = run.repeated_rank();
  if (twice == nullptr) {
    return "A rank has none if it never started CUDA, lacked GPU_PROFILE=1, or wrote to a file "
           "that was not read.";
  }
  const Process& process = twice->process;
  return formatted("Several processes claim rank {}, so they may have inherited {} from a parent.",
                   process.rank.value_or(0),
                   process.rank_source.empty() ? "it" : process.rank_source);
}

std::vector<Finding> missing_ranks(const Profile& /*profile*/, const Run& run) {
  // Most scripts trace only some ranks, so the report lists that under what is not known.
  if (profiler_of(run.first()) == profilers::torch) return {};
  const std::vector<RankGap> gaps = gaps_in(run);
  Total missing = 0;
  for (const auto& [first, last] : gaps) missing += Total{last} - first + 1;
  const std::string rest =
      formatted("of the {} in {}. {}", grouped(run.first().world_size.value_or(0)), run.label(),
                why_missing(run));
  // Whoever reads one rank's log should not have to read of each other rank.
  if (missing > (run.members.size() == 1 ? 1 : most_missing_named)) {
    return {{.text = formatted("There is no log of ranks {} {}", gaps_text(gaps), rest),
             .rank = gaps.front().first}};
  }
  std::vector<Finding> found;
  for (const auto& [first, last] : gaps) {
    for (int64_t rank = first; rank <= last; ++rank) {
      found.push_back(
          {.text = formatted("There is no log of rank {} {}", rank, rest), .rank = rank});
    }
  }
  return found;
}

std::string last_act_of(const Profile& profile, const ProcessSummary& summary) {
  if (const auto stuck = profile.get<UnfinishedWork>().of(summary.id); !stuck.empty()) {
    return formatted("Its own launch of {} did not end.", stuck.front().name);
  }
  const LastOperation& last = profile.get<RankWork>().of(summary.id).last;
  const std::string_view fate = summary.exited() ? "exited" : "was last seen";
  const std::string seen = moment_text(profile, summary.id, summary.last_seen_ns.value_or(0));
  if (!last.end_ns)
    return formatted("Its log shows no single launch, and it {} at {}.", fate, seen);
  return formatted("It last ran {}{}, until {}, and {} at {}.", last.name,
                   last.range.empty() ? "" : " in range " + last.range,
                   moment_text(profile, summary.id, *last.end_ns), fate, seen);
}

/// With its launch that did not end, or else where it sat.
Finding located_in_rank(const Profile& profile, Finding finding, ProcessId process) {
  finding.rank = profile.processes()[process].process.rank;
  const auto stuck = profile.get<UnfinishedWork>().of(process);
  return stuck.empty() ? located_after_last_work(profile, std::move(finding), process)
                       : located_at_launch(profile, std::move(finding), process, stuck.front());
}

/// The name of the kernel in which a rank waits.
std::string kernel_of(const Profile& profile, const Visit& waiter) {
  const std::span all = profile.get<UnfinishedWork>().of(waiter.process);
  const auto found =
      std::ranges::find_if(all, [](const Stuck& stuck) { return stuck.role != Role::compute; });
  return found == all.end() ? "" : found->name;
}

std::vector<Finding> absent_ranks(const Profile& profile, const Run& run) {
  const Processes& processes = profile.processes();
  const Hangs hangs = hangs_in(run, profile);
  std::vector<Finding> found;
  for (const NoShow& absent : hangs.no_shows) {
    const Finding finding{
        .text = formatted("{} {}", sentence_about(absent, processes, profile.get<Standings>()),
                          last_act_of(profile, processes[absent.process])),
        .kernel = kernel_of(profile, absent.waiters.front()),
        .follows_from = hangs.mismatches.empty() ? "" : "mismatched_collective"};
    found.push_back(located_in_rank(profile, finding, absent.process));
  }
  for (const Absentee& absent : guessed_absentees_in(run, profile, hangs)) {
    const Finding finding{
        .text = formatted("{} in {}, which {} never started. {}{}",
                          counted(absent.waiters, "rank waits", "ranks wait"), absent.collective,
                          absent.summary->full_label(), last_act_of(profile, *absent.summary),
                          absent.all_wait ? " Every rank is in a collective, so either they "
                                            "launch them in different orders or the network failed."
                                          : ""),
        .kernel = std::string(absent.collective)};
    found.push_back(located_in_rank(profile, finding, absent.summary->id));
  }
  return found;
}

std::vector<Finding> mismatches(const Profile& profile, const Run& run) {
  std::vector<Finding> found;
  for (const Mismatch& mismatch : hangs_in(run, profile).mismatches) {
    const Visit& odd = mismatch.odd;
    const ProcessSummary& summary = profile.processes()[odd.process];
    Finding finding{
        .text = sentence_about(mismatch, profile.processes(), profile.get<Standings>()) +
                " Every rank must make the same calls, in the same order.",
        .rank = summary.process.rank};
    const Standing& standing = profile.get<Standings>().of(odd.process);
    const std::span all = profile.get<UnfinishedWork>().of(odd.process);
    const auto stuck = std::ranges::find_if(all, [&](const Stuck& each) {
      const auto open = standing.open.find({each.id, each.node});
      return open != standing.open.end() && open->second.meeting == odd.meeting;
    });
    if (stuck != all.end()) {
      finding = located_at_launch(profile, std::move(finding), odd.process, *stuck);
    } else if (all.empty() && !summary.exited()) {
      finding = located_after_last_work(profile, std::move(finding), odd.process);
    } else {
      finding = with_example_of(profile, std::move(finding), odd.process);
    }
    found.push_back(std::move(finding));
  }
  return found;
}

}  // namespace

std::vector<Finding> mismatched_collective(const Profile& profile) {
  return in_each_run(profile, mismatches);
}

std::vector<Finding> missing_rank(const Profile& profile) {
  return in_each_run(profile, missing_ranks);
}

std::vector<Finding> never_arrived(const Profile& profile) {
  return in_each_run(profile, absent_ranks);
}

}  // namespace gpuprofile::tool::rules
