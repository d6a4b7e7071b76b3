// Which communicators each process belongs to, and how far it has come in each.
#pragma once

#include <compare>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "model/processes.h"

namespace gpuprofile::tool {

/// A hash of its name.
enum CommunicatorId : uint64_t {};
CommunicatorId communicator_id(std::string_view name);

/// Calls that all who take part in them number alike.
struct Series {
  static constexpr int32_t collectives = -1;
  static constexpr int32_t all_to_alls = -2;

  CommunicatorId communicator{};
  /// For the replays of one captured call, its `seq`. Otherwise -1.
  int64_t captured = -1;
  /// One of the above, or the member that sends.
  int32_t from = collectives;
  /// The member that receives.
  int32_t to = -1;

  bool is_of_messages() const { return from >= 0; }
  auto operator<=>(const Series&) const = default;
};

/// One call, under the same name on each rank.
struct Meeting {
  Series series;
  int64_t number = 0;
  auto operator<=>(const Meeting&) const = default;
};

/// Empty if the line does not say enough.
std::optional<Meeting> meeting_of(const Collective& call);

/// What one process brought to a meeting.
struct Visit {
  ProcessId process{};
  Meeting meeting;
  CollectiveOp op{};
  OptionalInt bytes;
};

/// Whether each member needs data from every other, so that they all end it together.
bool ends_together(CollectiveOp op);

struct Standing {
  /// A launch's `id` and `node`.
  using Launch = std::pair<OptionalInt, OptionalInt>;

  /// The latest line of each.
  std::map<CommunicatorId, Communicator> communicators;
  /// Those in which it has calls.
  std::set<CommunicatorId> used;
  /// The highest number that has ended, but not of replays.
  std::map<Series, int64_t> ended;
  /// The calls whose kernels had not ended when their lines were written.
  std::multimap<Launch, Visit> open;
  /// The process has several members of one communicator, as when it drives several GPUs.
  bool has_twins = false;
};

/// It can be read between any two records.
class Standings {
 public:
  void add(ProcessId process, const Communicator& line);
  void add(ProcessId process, const Collective& line);

  void add(ProcessId process, const CollectiveTotal& line) {
    standing_of(process).used.insert(communicator_id(line.communicator));
  }

  const Standing& of(ProcessId process) const;
  /// False if a member has sent to itself outside an all-to-all, as one does that leaves out empty
  /// messages. The others then count an all-to-all, and it does not.
  bool counts_alike(const Series& series) const {
    return series.from != Series::all_to_alls || !sparse_.contains(series.communicator);
  }

 private:
  Standing& standing_of(ProcessId process);

  std::vector<Standing> processes_;
  std::set<CommunicatorId> sparse_;
  Standing nothing_;
};

/// A process whose launcher gave it no rank, or one for a whole host, takes that of its largest
/// communicator.
void take_ranks_from(const Standings& standings, Processes& processes);

/// The members of one communicator that have logs.
struct Roster {
  /// As NCCL gave it.
  OptionalInt size;
  /// In the order in which they were given.
  std::vector<ProcessId> processes;
  std::map<int64_t, ProcessId> by_member;
};
using Rosters = std::map<CommunicatorId, Roster>;

Rosters rosters_of(std::span<const ProcessSummary* const> processes, const Standings& standings);

}  // namespace gpuprofile::tool
