// Processes that did not end well.
#include <map>
#include <set>

#include "analysis/cluster/absentees.h"
#include "analysis/moment_text.h"
#include "analysis/rules/joining.h"
#include "analysis/rules/locating.h"
#include "analysis/rules/rules.h"
#include "text/formatted.h"

namespace gpuprofile::tool::rules {
namespace {

/// "allreduce (node 3 of graph 2, stream 7, in range step, launched at 1.20 s)"
std::string described(const Profile& profile, ProcessId process, const Stuck& stuck) {
  std::string place;
  const auto add = [&](const std::string& part) { place += (place.empty() ? "" : ", ") + part; };
  if (stuck.graph && stuck.node) add(formatted("node {} of graph {}", *stuck.node, *stuck.graph));
  if (stuck.graph && !stuck.node) add(formatted("graph {}", *stuck.graph));
  if (stuck.stream) add(formatted("stream {}", *stuck.stream));
  if (!stuck.range.empty()) add("in range " + stuck.range);
  if (stuck.launch_ns) add("launched at " + moment_text(profile, process, *stuck.launch_ns));
  return (place.empty() ? stuck.name : formatted("{} ({})", stuck.name, place)) +
         (stuck.behind_untraced ? " or an untraced launch before it" : "");
}

/// A stream that waits for a collective has an oldest launch too, which is only queued.
bool is_behind(const Stuck& later, const Stuck& collective) {
  return later.reason == UnfinishedReason::stalled && collective.reason == later.reason &&
         later.role == Role::compute && collective.role != Role::compute &&
         later.device == collective.device && collective.launch_ns &&
         later.launch_ns > collective.launch_ns;
}

std::string queued_behind(const Stuck& collective, std::span<const Stuck> all) {
  const auto behind = [&](const Stuck& each) { return is_behind(each, collective); };
  const auto first = std::ranges::find_if(all, behind);
  if (first == all.end()) return "";
  const int64_t more = std::ranges::count_if(all, behind) - 1;
  return formatted(" {}{} came later and had not ended either, as when work is queued behind it.",
                   first->name, more > 0 ? formatted(" and {} more", more) : "");
}

/// For the ranks of each run whose hang another finding explains: the code of that.
using Explained = std::map<ProcessId, std::string_view>;

Explained explained_in(const Profile& profile) {
  const auto ended_well = [&](const ProcessSummary* each) {
    return each->exited() && profile.get<UnfinishedWork>().of(each->id).empty();
  };
  Explained members;
  for (const Run& run : runs_of(profile.processes())) {
    if (!run.has_ranks() || std::ranges::all_of(run.members, ended_well)) continue;
    const Hangs hangs = hangs_in(run, profile);
    const bool disagree = !hangs.mismatches.empty();
    if (!disagree && hangs.no_shows.empty() && guessed_absentees_in(run, profile, hangs).empty())
      continue;
    for (const ProcessSummary* member : run.members)
      members[member->id] = disagree ? "mismatched_collective" : "never_arrived";
  }
  return members;
}

std::vector<Finding> each_unfinished(const Profile& profile, UnfinishedReason reason,
                                     auto&& sentence) {
  const Explained explained =
      reason == UnfinishedReason::stalled ? explained_in(profile) : Explained();
  std::vector<Finding> found;
  std::set<std::string_view> collectives;
  for (const ProcessSummary* summary : profile.processes().sorted()) {
    const std::span all = profile.get<UnfinishedWork>().of(summary->id);
    for (const Stuck& stuck : all) {
      const auto holds_it_up = [&](const Stuck& each) { return is_behind(stuck, each); };
      if (stuck.reason != reason || std::ranges::any_of(all, holds_it_up)) continue;
      if (stuck.role != Role::compute) collectives.insert(stuck.name);
      const char* doubt = stuck.behind_untraced ? " To learn which, run it without sampling." : "";
      found.push_back(located_at_launch(profile,
                                        {.text = sentence(*summary, stuck) + doubt,
                                         .rank = summary->process.rank,
                                         .kernel = stuck.name,
                                         .job = summary->process.job},
                                        summary->id, stuck));
      found.back().text += queued_behind(stuck, all);
      if (explained.contains(summary->id)) found.back().follows_from = explained.at(summary->id);
    }
  }
  return one_for_all_ranks(profile, std::move(found), [&](const Finding& finding) {
    return collectives.contains(finding.kernel);
  });
}

std::string how_cut_off(const Profile& profile, const ProcessSummary& summary) {
  const OptionalInt seen_ns = summary.last_seen_ns;
  const std::string seen = moment_text(profile, summary.id, seen_ns.value_or(0));
  if (summary.end) {
    return formatted("{} ended {}{}. The log has all the work that it had finished.",
                     summary.end->signal, summary.full_label(), seen_ns ? " at " + seen : "");
  }
  return formatted(
      "The log of {} has no end line: it was killed, crashed or is still running. {}Its last "
      "launches may be missing.",
      summary.full_label(), seen_ns ? formatted("It was last seen at {}. ", seen) : "");
}

}  // namespace

std::vector<Finding> fault(const Profile& profile) {
  return each_unfinished(
      profile, UnfinishedReason::fault, [&](const ProcessSummary& summary, const Stuck& stuck) {
        return formatted(
            "The GPU faulted while {} ran {}. Run the program under compute-sanitizer to find the "
            "line.",
            summary.full_label(), described(profile, summary.id, stuck));
      });
}

std::vector<Finding> stalled(const Profile& profile) {
  return each_unfinished(
      profile, UnfinishedReason::stalled, [&](const ProcessSummary& summary, const Stuck& stuck) {
        const std::string_view advice =
            stuck.role == Role::compute
                ? "Look for a loop or a wait in it that never ends."
                : "It waits for other ranks: look at their logs, then at the network.";
        return formatted("{} had not ended when {} {}. {}", described(profile, summary.id, stuck),
                         summary.full_label(), summary.exited() ? "exited" : "was last seen",
                         advice);
      });
}

std::vector<Finding> cut_off(const Profile& profile) {
  const Explained explained = explained_in(profile);
  std::vector<Finding> found;
  for (const ProcessSummary* summary : profile.processes().sorted()) {
    if (summary->exited()) continue;
    Finding finding{.text = how_cut_off(profile, *summary),
                    .rank = summary->process.rank,
                    .job = summary->process.job,
                    .example = Instance{summary->last_seen_ns.value_or(0), 0, summary->id}};
    // The finding about a launch that did not end says where that process was.
    const std::span stuck = profile.get<UnfinishedWork>().of(summary->id);
    if (stuck.empty()) finding = located_after_last_work(profile, std::move(finding), summary->id);
    if (explained.contains(summary->id)) finding.follows_from = explained.at(summary->id);
    found.push_back(std::move(finding));
  }
  return one_for_all_ranks(profile, std::move(found), [](const Finding& /*any*/) { return true; });
}

}  // namespace gpuprofile::tool::rules
