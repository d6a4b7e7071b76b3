#include "analysis/collectives/hangs.h"

#include <algorithm>
#include <set>

namespace gpuprofile::tool {
namespace {

/// The ranks that wait at one meeting, and those that they wait for.
struct Crowd {
  std::vector<Visit> waiters;
  std::vector<ProcessId> absent;
};

/// The last that a member has called, whether or not its kernel has begun. -1 if none.
int64_t last_called(const Standing& standing, const Series& series) {
  const auto found = standing.communicators.find(series.communicator);
  if (found == standing.communicators.end()) return -1;
  const Communicator& line = found->second;
  return (series.from == Series::all_to_alls ? line.all_to_all_seq : line.seq).value_or(-1);
}

class WaitGraph {
 public:
  WaitGraph(std::span<const ProcessSummary* const> processes, const Standings& standings)
      : standings_(standings), rosters_(rosters_of(processes, standings)) {}

  /// True if the log shows exactly where it waits.
  bool add_waits(ProcessId process, const std::vector<Stuck>& all);
  void infer_waits();
  void add_blocked_calls();
  void find_absent();

  std::vector<Mismatch> mismatches() const;
  std::vector<NoShow> no_shows(std::span<const ProcessSummary* const> processes) const;
  std::optional<Mismatch> cycle() const;

 private:
  void add_wait(const Visit& visit);
  void infer_waits(ProcessId process);
  void clear_callers(const Meeting& meeting, Crowd& crowd) const;
  int64_t least_called(const Series& series);
  bool has_passed(ProcessId process, const Meeting& meeting, CollectiveOp op) const;
  size_t held_up_by(ProcessId root) const;

  const Standings& standings_;
  Rosters rosters_;
  std::map<Meeting, Crowd> crowds_;
  std::multimap<ProcessId, Meeting> waits_in_;
  std::multimap<ProcessId, const Crowd*> awaited_by_;
  std::set<ProcessId> stalled_;
  /// Those that are stuck in a kernel that communicates, even if it is not known which call's.
  std::set<ProcessId> victims_;
  /// A rank is known to be stuck in a kernel that only computes.
  bool has_own_hang_ = false;
  std::map<Series, int64_t> least_called_;
};

void WaitGraph::add_wait(const Visit& visit) {
  std::vector<Visit>& waiters = crowds_[visit.meeting].waiters;
  if (!waiters.empty() && waiters.back().process == visit.process) return;
  waiters.push_back(visit);
  waits_in_.emplace(visit.process, visit.meeting);
  victims_.insert(visit.process);
}

bool WaitGraph::add_waits(ProcessId process, const std::vector<Stuck>& all) {
  const Standing& standing = standings_.of(process);
  for (const Stuck& stuck : all) {
    if (stuck.reason == UnfinishedReason::fault) continue;
    stalled_.insert(process);
    if (stuck.role != Role::compute) victims_.insert(process);
    const auto [first, last] = standing.open.equal_range({stuck.id, stuck.node});
    for (auto open = first; open != last && !stuck.behind_untraced; ++open) add_wait(open->second);
  }
  has_own_hang_ |= stalled_.contains(process) && !victims_.contains(process) &&
                   std::ranges::none_of(all, &Stuck::behind_untraced);
  return waits_in_.contains(process) && !standing.ended.empty();
}

void WaitGraph::infer_waits() {
  // Hosts run ahead by different amounts, so the fewest calls would then point at a bystander.
  if (has_own_hang_) return;
  for (const ProcessId process : stalled_) {
    if (!waits_in_.contains(process) && standings_.of(process).ended.empty()) infer_waits(process);
  }
}

int64_t WaitGraph::least_called(const Series& series) {
  const auto [known, is_new] = least_called_.try_emplace(series, INT64_MAX);
  if (!is_new) return known->second;
  for (const ProcessId member : rosters_.at(series.communicator).processes)
    known->second = std::min(known->second, last_called(standings_.of(member), series));
  return known->second;
}

/// In a log of summaries: it cannot be past the first call that some member has yet to make.
void WaitGraph::infer_waits(ProcessId process) {
  const Standing& standing = standings_.of(process);
  for (const auto& [id, line] : standing.communicators) {
    for (const int32_t kind : {Series::collectives, Series::all_to_alls}) {
      const Series series{.communicator = id, .from = kind};
      if (last_called(standing, series) <= least_called(series)) continue;
      Visit visit{process, {series, least_called(series) + 1}};
      if (kind == Series::all_to_alls) {
        visit.op = CollectiveOp::all_to_all;
      } else if (line.seq == visit.meeting.number) {
        visit.op = line.op;
        visit.bytes = line.bytes;
      }
      add_wait(visit);
    }
  }
}

/// NCCL connects the members at an operation's first use, so a rank that alone calls another than
/// those who wait may be held in that call, with no kernel.
void WaitGraph::add_blocked_calls() {
  const std::set<ProcessId> waiters = victims_;
  for (const auto& [id, roster] : rosters_) {
    const Series series{id};
    OptionalInt waiters_called;
    for (const ProcessId process : roster.processes) {
      if (waiters.contains(process))
        waiters_called =
            std::max<OptionalInt>(waiters_called, last_called(standings_.of(process), series));
    }
    if (!waiters_called) continue;
    for (const ProcessId process : roster.processes) {
      const Standing& standing = standings_.of(process);
      const Communicator& line = standing.communicators.at(id);
      const Meeting last{series, line.seq.value_or(-1)};
      if (line.seq && !stalled_.contains(process) && !standing.ended.empty() &&
          last.number > waiters_called && !has_passed(process, last, line.op))
        add_wait({process, last, line.op, line.bytes});
    }
  }
}

bool WaitGraph::has_passed(ProcessId process, const Meeting& meeting, CollectiveOp op) const {
  const Standing& standing = standings_.of(process);
  // Ends of replays are not kept, and the root of a broadcast need not wait.
  if (meeting.series.captured >= 0)
    return op == CollectiveOp::receive ? victims_.contains(process) : !ends_together(op);
  if (const auto ended = standing.ended.find(meeting.series); ended != standing.ended.end())
    return ended->second >= meeting.number;
  if (!standing.ended.empty()) return false;
  return meeting.series.is_of_messages() ? victims_.contains(process)
                                         : last_called(standing, meeting.series) >= meeting.number;
}

/// A rank that made the call may have been killed before its stall was noticed. Beside one that
/// did not make it, it is not to blame.
void WaitGraph::clear_callers(const Meeting& meeting, Crowd& crowd) const {
  const auto has_called = [&](ProcessId process) {
    return last_called(standings_.of(process), meeting.series) >= meeting.number;
  };
  if (meeting.series.is_of_messages() || meeting.series.captured >= 0 ||
      std::ranges::all_of(crowd.absent, has_called))
    return;
  std::erase_if(crowd.absent, [&](ProcessId process) {
    return has_called(process) && !stalled_.contains(process);
  });
}

void WaitGraph::find_absent() {
  for (auto& [meeting, crowd] : crowds_) {
    const auto roster = rosters_.find(meeting.series.communicator);
    if (roster == rosters_.end() || !standings_.counts_alike(meeting.series)) continue;
    std::vector<ProcessId> expected;
    if (!meeting.series.is_of_messages()) expected = roster->second.processes;
    for (const int32_t member : {meeting.series.from, meeting.series.to}) {
      const auto found = roster->second.by_member.find(member);
      if (found != roster->second.by_member.end()) expected.push_back(found->second);
    }
    std::set<ProcessId> present;
    for (const Visit& visit : crowd.waiters) present.insert(visit.process);
    for (const ProcessId process : expected) {
      if (present.contains(process) || has_passed(process, meeting, crowd.waiters.front().op))
        continue;
      crowd.absent.push_back(process);
    }
    clear_callers(meeting, crowd);
    for (const ProcessId process : crowd.absent) awaited_by_.emplace(process, &crowd);
  }
}

std::vector<Mismatch> WaitGraph::mismatches() const {
  std::map<Meeting, std::vector<Visit>> calls;
  for (const auto& [id, roster] : rosters_) {
    for (const ProcessId process : roster.processes) {
      const Communicator& line = standings_.of(process).communicators.at(id);
      const Meeting last{{id}, line.seq.value_or(0)};
      if (line.seq) calls[last].push_back({process, last, line.op, line.bytes});
    }
  }
  for (const auto& [meeting, crowd] : crowds_) {
    std::vector<Visit>& visits = calls[meeting];
    std::set<ProcessId> known;
    for (const Visit& visit : visits) known.insert(visit.process);
    std::ranges::copy_if(crowd.waiters, std::back_inserter(visits),
                         [&](const Visit& visit) { return !known.contains(visit.process); });
  }
  std::vector<Mismatch> found;
  for (const auto& [meeting, visits] : calls) {
    std::optional<Mismatch> mismatch = mismatch_among(visits);
    const bool is_first = found.empty() || found.back().odd.meeting.series.communicator !=
                                               meeting.series.communicator;
    if (mismatch && is_first) found.push_back(std::move(*mismatch));
  }
  return found;
}

size_t WaitGraph::held_up_by(ProcessId root) const {
  std::set<ProcessId> reached{root};
  std::set<const Crowd*> crowds;
  for (std::vector<ProcessId> next{root}; !next.empty();) {
    const auto [first, last] = awaited_by_.equal_range(next.back());
    next.pop_back();
    for (auto edge = first; edge != last; ++edge) {
      if (!crowds.insert(edge->second).second) continue;
      for (const Visit& visit : edge->second->waiters) {
        if (reached.insert(visit.process).second) next.push_back(visit.process);
      }
    }
  }
  return reached.size() - 1;
}

std::vector<NoShow> WaitGraph::no_shows(std::span<const ProcessSummary* const> processes) const {
  constexpr size_t most_named = 64;
  std::vector<NoShow> found;
  for (const ProcessSummary* summary : processes) {
    const auto [first, last] = awaited_by_.equal_range(summary->id);
    if (first == last || victims_.contains(summary->id) || found.size() == most_named) continue;
    const Crowd& largest = *std::ranges::max_element(first, last, {}, [](const auto& edge) {
                              return edge.second->waiters.size();
                            })->second;
    const size_t all = held_up_by(summary->id);
    found.push_back({summary->id, largest.waiters, all - std::min(all, largest.waiters.size())});
  }
  return found;
}

std::optional<Mismatch> WaitGraph::cycle() const {
  // From a crowd to one in which a rank that it lacks is waiting.
  const auto next_of = [&](const Crowd& crowd) -> std::pair<ProcessId, const Crowd*> {
    for (const ProcessId process : crowd.absent) {
      const auto [first, last] = waits_in_.equal_range(process);
      for (auto wait = first; wait != last; ++wait) {
        const Crowd& other = crowds_.at(wait->second);
        if (!other.absent.empty()) return {process, &other};
      }
    }
    return {};
  };
  std::set<const Crowd*> tried;
  for (const auto& [meeting, start] : crowds_) {
    std::vector<const Crowd*> path;
    const Crowd* at = &start;
    for (; at != nullptr && tried.insert(at).second; at = next_of(*at).second) path.push_back(at);
    const auto round = std::ranges::find(path, at);
    if (round == path.end()) continue;
    // The odd call is the one that the most members are not in.
    const Crowd& before = **std::ranges::max_element(
        round, path.end(), {},
        [&](const Crowd* crowd) { return next_of(*crowd).second->absent.size(); });
    const auto [process, other] = next_of(before);
    return Mismatch{before.waiters, *std::ranges::find(other->waiters, process, &Visit::process)};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Mismatch> mismatch_among(std::span<const Visit> visits) {
  const auto call_of = [](const Visit& visit) {
    return std::pair(is_point_to_point(visit.op) ? CollectiveOp::send : visit.op, visit.bytes);
  };
  // The ranks of an all-to-all may each send another amount.
  const auto is_comparable = [](const Visit& visit) {
    return visit.bytes && visit.op != CollectiveOp::none && visit.op != CollectiveOp::all_to_all;
  };
  std::map<std::pair<CollectiveOp, OptionalInt>, size_t> votes;
  for (const Visit& visit : visits) {
    if (is_comparable(visit)) ++votes[call_of(visit)];
  }
  if (votes.size() < 2) return std::nullopt;
  const auto usual =
      std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
  Mismatch mismatch{.odd = *std::ranges::find_if(visits, [&](const Visit& visit) {
                      return is_comparable(visit) && call_of(visit) != usual;
                    })};
  std::ranges::copy_if(visits, std::back_inserter(mismatch.most),
                       [&](const Visit& visit) { return call_of(visit) == usual; });
  return mismatch;
}

Hangs hangs_among(std::span<const ProcessSummary* const> processes, const Standings& standings,
                  const std::function<std::vector<Stuck>(ProcessId)>& stuck_in) {
  WaitGraph graph(processes, standings);
  Hangs hangs;
  for (const ProcessSummary* summary : processes)
    hangs.are_known |= graph.add_waits(summary->id, stuck_in(summary->id));
  graph.infer_waits();
  graph.add_blocked_calls();
  graph.find_absent();
  hangs.mismatches = graph.mismatches();
  hangs.no_shows = graph.no_shows(processes);
  if (!hangs.mismatches.empty() || !hangs.no_shows.empty()) return hangs;
  if (std::optional<Mismatch> cycle = graph.cycle()) hangs.mismatches.push_back(std::move(*cycle));
  return hangs;
}

}  // namespace gpuprofile::tool
