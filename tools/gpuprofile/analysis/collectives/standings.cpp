#include "analysis/collectives/standings.h"

#include <tuple>

namespace gpuprofile::tool {

CommunicatorId communicator_id(std::string_view name) {
  return CommunicatorId{std::hash<std::string_view>()(name)};
}

std::optional<Meeting> meeting_of(const Collective& call) {
  const auto is_member = [](OptionalInt number) { return number >= 0 && number <= INT32_MAX; };
  if (!call.seq || *call.seq < 0 || (call.node && !call.replay)) return std::nullopt;
  Meeting meeting{{communicator_id(call.communicator), call.replay ? *call.seq : -1},
                  call.replay.value_or(*call.seq)};
  if (call.op == CollectiveOp::all_to_all) meeting.series.from = Series::all_to_alls;
  if (!is_point_to_point(call.op)) return meeting;
  if (!is_member(call.member) || !is_member(call.peer)) return std::nullopt;
  meeting.series.from = static_cast<int32_t>(call.member.value_or(0));
  meeting.series.to = static_cast<int32_t>(call.peer.value_or(0));
  if (call.op == CollectiveOp::receive) std::swap(meeting.series.from, meeting.series.to);
  return meeting;
}

bool ends_together(CollectiveOp op) {
  using enum CollectiveOp;
  return op == all_reduce || op == all_gather || op == reduce_scatter || op == all_to_all;
}

Standing& Standings::standing_of(ProcessId process) {
  if (process >= processes_.size()) processes_.resize(process + 1);
  return processes_[process];
}

void Standings::add(ProcessId process, const Communicator& line) {
  Standing& standing = standing_of(process);
  Communicator& known =
      standing.communicators.try_emplace(communicator_id(line.communicator), line).first->second;
  standing.has_twins |= known.member != line.member;
  if (std::tie(line.time_ns, line.member) > std::tie(known.time_ns, known.member)) known = line;
}

void Standings::add(ProcessId process, const Collective& line) {
  constexpr size_t max_open = 4096;
  const std::optional<Meeting> meeting = meeting_of(line);
  if (!meeting) return;
  Standing& standing = standing_of(process);
  standing.used.insert(meeting->series.communicator);
  if (line.peer && line.peer == line.member) sparse_.insert(meeting->series.communicator);
  if (!line.gpu_ns) {
    standing.open.emplace(Standing::Launch{line.id, line.node},
                          Visit{process, *meeting, line.op, line.bytes});
    if (standing.open.size() > max_open) standing.open.erase(standing.open.begin());
  } else if (!line.replay) {
    int64_t& ended = standing.ended[meeting->series];
    ended = std::max(ended, meeting->number);
  }
}

const Standing& Standings::of(ProcessId process) const {
  return process < processes_.size() ? processes_[process] : nothing_;
}

void take_ranks_from(const Standings& standings, Processes& processes) {
  std::map<std::string_view, std::vector<std::pair<ProcessId, const Communicator*>>> groups;
  for (const ProcessSummary& summary : processes.all()) {
    const Standing& standing = standings.of(summary.id);
    if (standing.communicators.empty() || standing.has_twins) continue;
    const Communicator& largest =
        std::ranges::max_element(standing.communicators, {}, [](const auto& each) {
          return each.second.size;
        })->second;
    if (largest.member && largest.size > 1)
      groups[largest.communicator].emplace_back(summary.id, &largest);
  }
  for (const auto& [name, members] : groups) {
    // A rank may be a parent's, as from a batch script or a launcher of one task a host.
    std::set<int64_t> ranks;
    std::set<int64_t> sizes;
    bool is_repeated = false;
    for (const auto& [process, line] : members) {
      const Process& given = processes[process].process;
      is_repeated |= given.rank && !ranks.insert(*given.rank).second;
      if (given.world_size) sizes.insert(*given.world_size);
    }
    const int64_t size = members.front().second->size.value_or(0);
    // A trainer's first rank may also join the workers of another program.
    if (!is_repeated && !sizes.empty() && !sizes.contains(size) && *sizes.rbegin() > 1) continue;
    for (const auto& [process, line] : members) {
      const Process& given = processes[process].process;
      if (!given.rank || (given.world_size < size && (is_repeated || !sizes.empty())))
        processes.set_rank(process, line->member.value_or(0), size, "NCCL");
    }
  }
}

Rosters rosters_of(std::span<const ProcessSummary* const> processes, const Standings& standings) {
  Rosters rosters;
  for (const ProcessSummary* summary : processes) {
    for (const auto& [id, line] : standings.of(summary->id).communicators) {
      Roster& roster = rosters[id];
      roster.size = std::max(roster.size, line.size);
      roster.processes.push_back(summary->id);
      if (line.member) roster.by_member.emplace(*line.member, summary->id);
    }
  }
  return rosters;
}

}  // namespace gpuprofile::tool
