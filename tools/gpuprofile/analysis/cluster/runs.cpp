#include "analysis/cluster/runs.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "record/command.h"
#include "text/formatted.h"
#include "text/units.h"

namespace gpuprofile::tool {
namespace {

using Members = std::vector<const ProcessSummary*>;

std::string file_name(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

/// All that a log says of its launch. With no job's id, the program is the next best thing.
auto launch_key(const ProcessSummary& summary) {
  const Process& p = summary.process;
  std::string apart;
  if (p.job.empty()) apart = p.rank ? program_of(p) : summary.proc;
  // Sizes first, so that step 10 follows step 9.
  return std::tuple(p.job.size(), p.job, p.job_step.size(), p.job_step, p.restarts.value_or(0),
                    p.uid, !p.rank, p.world_size, apart);
}

/// Groups that were alive at the same time, or through others that were, in the order of time.
std::vector<Members> contemporaries(Members members) {
  std::ranges::sort(members, {}, [](const ProcessSummary* summary) {
    return std::tie(summary->process.epoch_ns, summary->proc);
  });
  std::vector<Members> groups;
  Total until_ns = 0;
  for (const ProcessSummary* summary : members) {
    const Total start_ns = summary->process.epoch_ns.value_or(0);
    if (groups.empty() || start_ns > until_ns) groups.emplace_back();
    groups.back().push_back(summary);
    until_ns = std::max(until_ns, start_ns + summary->last_seen_ns.value_or(0));
  }
  return groups;
}

/// Launchers that give no id can be run twice. Clocks differ between hosts, so a gap in time alone
/// proves nothing: a rank must also come again.
void add_runs(Members alike, std::vector<Run>& runs) {
  std::set<OptionalInt> ranks;
  runs.emplace_back();
  for (const Members& group : contemporaries(std::move(alike))) {
    const auto comes_again = [&](const ProcessSummary* summary) {
      return summary->process.rank && ranks.contains(summary->process.rank);
    };
    if (std::ranges::any_of(group, comes_again)) {
      runs.emplace_back();
      ranks.clear();
    }
    for (const ProcessSummary* summary : group) {
      ranks.insert(summary->process.rank);
      runs.back().members.push_back(summary);
    }
  }
}

}  // namespace

const ProcessSummary* Run::repeated_rank() const {
  const auto twice = std::ranges::adjacent_find(
      members, {}, [](const ProcessSummary* summary) { return summary->process.rank; });
  return has_ranks() && twice != members.end() ? *twice : nullptr;
}

std::string Run::label() const {
  if (is_ambiguous()) return "one or more runs with no job id";
  const Process& p = first();
  std::string text = p.job.empty() ? "the run of " + members.front()->place() : "job " + p.job;
  if (!p.job_step.empty()) text += ", step " + p.job_step;
  if (p.restarts > 0) text += formatted(", restart {}", p.restarts.value_or(0));
  return text;
}

std::vector<Run> runs_of(const Processes& processes) {
  std::map<decltype(launch_key({})), Members> launches;
  for (const ProcessSummary* summary : processes.sorted()) {
    launches[launch_key(*summary)].push_back(summary);
  }
  std::vector<Run> runs;
  for (auto& [key, members] : launches) add_runs(std::move(members), runs);
  for (Run& run : runs) {
    std::ranges::sort(run.members, {}, [](const ProcessSummary* summary) {
      const Process& p = summary->process;
      return std::tie(p.rank, p.host, p.epoch_ns, p.pid, summary->proc);
    });
  }
  return runs;
}

std::string user_of(const Process& process) {
  return process.user.empty() && process.uid ? formatted("uid {}", *process.uid) : process.user;
}

std::string program_of(const Process& process) {
  return process.command.empty() ? "" : file_name(without_arguments(process.command).back());
}

}  // namespace gpuprofile::tool
