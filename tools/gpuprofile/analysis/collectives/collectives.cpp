#include "analysis/collectives/collectives.h"

#include <algorithm>

#include "model/durations.h"

namespace gpuprofile::tool {

std::optional<double> CollectiveRow::bus_bytes_per_second() const {
  using enum CollectiveOp;
  if (!bytes || !ranks || transfer_ns <= 0) return std::nullopt;
  const double from_others = ratio(*ranks - 1, *ranks);
  double factor = op == all_reduce ? 2 * from_others : from_others;
  if (op == broadcast || op == reduce || is_point_to_point(op)) factor = 1;
  return factor * 1e9 * static_cast<double>(*bytes) * ratio(matched, transfer_ns);
}

void Collectives::add(ProcessId process, const Collective& line) {
  const auto share =
      static_cast<int64_t>(std::clamp(line.share.value_or(1), 0.0, 1.0) * parts_per_launch);
  const OptionalInt gpu_ns = line.gpu_ns > 0 ? line.gpu_ns : std::nullopt;
  if (gpu_ns) launch_parts_ += share;
  calls_.add(
      {.meeting = meeting_of(line).value_or(Meeting{{communicator_id(line.communicator)}, -1}),
       .process = process,
       .op = line.op,
       .continued = line.continued,
       .per_member = line.per_member,
       .has_start = line.start_ns.has_value(),
       .start_ns = line.start_ns.value_or(0),
       .gpu_ns = gpu_ns.value_or(-1),
       .bytes = line.bytes.value_or(-1),
       .share = share});
}

void Collectives::add(ProcessId process, const CollectiveTotal& line) {
  if (line.count < 0 || line.timed < 0 || line.total_ns < 0) return;
  launch_parts_ += part_of(parts_per_launch, std::clamp(line.launches, 0.0, 1e18));
  Summarised& total = summarised_[{process, communicator_id(line.communicator), line.op,
                                   line.bytes >= 0 ? line.bytes : std::nullopt, line.per_member}];
  total.count += line.count;
  total.timed += line.timed;
  total.total_ns += line.total_ns;
}

void Collectives::add(ProcessId process, const Note& note) {
  if (note.code == "host_events_lost") missed_calls_.insert(process);
}

/// Takes the calls in the order of their meetings.
class Collectives::Matcher {
 public:
  Matcher(Collectives& result, const Processes& processes, const Standings& standings)
      : result_(result),
        processes_(processes),
        standings_(standings),
        runs_(runs_of(processes)),
        places_(processes.size()) {
    for (const Run& run : runs_) {
      for (size_t at = 0; const ProcessSummary* member : run.members)
        places_[member->id] = {rosters_.size(), at++};
      rosters_.push_back(rosters_of(run.members, standings));
    }
  }

  void add(const Call& call) {
    if (processes_[call.process].helped) return;
    if (!present_.empty() &&
        (call.meeting != present_.front().meeting || call.meeting.number < 0)) {
      const bool ends_series = call.meeting.series != present_.front().meeting.series;
      close_meeting();
      if (ends_series) close_series();
    }
    present_.push_back(call);
  }

  void add(const SummaryKey& key, const Summarised& total) {
    const auto& [process, communicator, op, bytes, per_member] = key;
    if (processes_[process].helped || total.count == 0) return;
    CollectiveRow& row = row_of(op, size_of(process, communicator), bytes, per_member);
    row.count += total.count;
    if (total.timed > 0) row.total_ns += part_of(total.total_ns, ratio(total.count, total.timed));
    row.estimated |= total.timed != total.count;
  }

  void end_calls() {
    close_meeting();
    close_series();
  }

  void finish() {
    for (const auto& [key, row] : rows_) result_.rows_.push_back(row);
    std::ranges::stable_sort(result_.rows_, std::greater(), &CollectiveRow::total_ns);
  }

 private:
  struct Waits {
    double count = 0;
    double sum = 0;
    double squares = 0;
  };

  size_t run_of(ProcessId process) const { return places_[process].first; }
  OfRun& results_of(ProcessId process) {
    return result_.runs_[runs_[run_of(process)].members.front()->id];
  }

  /// NVTX does not tell that of a split, which then has as many members as there are logs of.
  OptionalInt size_of(ProcessId process, CommunicatorId communicator) const {
    const Run& run = runs_[run_of(process)];
    const auto found = rosters_[run_of(process)].find(communicator);
    if (found == rosters_[run_of(process)].end()) return std::nullopt;
    const Roster& roster = found->second;
    if (roster.size > 0) return roster.size;
    const bool has_all = std::ssize(run.members) == run.first().world_size;
    return has_all && roster.processes.size() > 1 ? OptionalInt(roster.processes.size())
                                                  : std::nullopt;
  }

  CollectiveRow& row_of(CollectiveOp op, OptionalInt ranks, OptionalInt bytes, bool per_member) {
    if (is_point_to_point(op)) ranks = 2;
    if (bytes && per_member)
      bytes = ranks ? OptionalInt(saturated(Total{*bytes} * *ranks)) : std::nullopt;
    if (rows_.size() >= max_rows && !rows_.contains({op, ranks, bytes})) bytes.reset();
    return rows_.try_emplace({op, ranks, bytes}, CollectiveRow{op, ranks, bytes}).first->second;
  }

  static OptionalInt bytes_of(const Call& call) {
    return call.bytes < 0 ? std::nullopt : OptionalInt(call.bytes);
  }

  void close_meeting() {
    std::ranges::stable_sort(present_, {}, [&](const Call& call) { return places_[call.process]; });
    for (auto first = present_.begin(); first != present_.end();) {
      const auto last = std::find_if(first, present_.end(), [&](const Call& call) {
        return run_of(call.process) != run_of(first->process);
      });
      const std::span calls(std::exchange(first, last), last);
      const bool is_numbered = std::ranges::none_of(calls, [&](const Call& call) {
        return call.meeting.number < 0 || result_.miscounts(call.process) ||
               !standings_.counts_alike(call.meeting.series) ||
               (call.meeting.series.captured >= 0 &&
                result_.missed_replays_.contains(call.process));
      });
      const bool agree = is_numbered && agree_on(calls);
      for (const bool continued : {false, true}) add_times(ended_among(calls, continued), agree);
    }
    present_.clear();
  }

  bool agree_on(std::span<const Call> calls) {
    std::vector<Visit> visits;
    for (const Call& call : calls) {
      if (!call.continued && (visits.empty() || visits.back().process != call.process))
        visits.push_back({call.process, call.meeting, call.op, bytes_of(call)});
    }
    std::optional<Mismatch> mismatch = mismatch_among(visits);
    if (!mismatch) return true;
    // One call that is left out puts all later ones out of step.
    if (mismatched_.emplace(run_of(calls[0].process), calls[0].meeting.series.communicator).second)
      results_of(calls[0].process).mismatches.push_back(std::move(*mismatch));
    return false;
  }

  /// The calls' first kernels, or each one's further kernels as one.
  static std::vector<Call> ended_among(std::span<const Call> calls, bool continued) {
    std::vector<Call> ended;
    for (const Call& call : calls) {
      if (call.gpu_ns < 0 || call.continued != continued) continue;
      if (call.continued && !ended.empty() && ended.back().process == call.process) {
        ended.back().gpu_ns = saturated(Total{ended.back().gpu_ns} + call.gpu_ns);
      } else {
        ended.push_back(call);
      }
    }
    return ended;
  }

  /// The rank that came last did not wait, so its kernel shows how long the transfer takes.
  void add_times(const std::vector<Call>& calls, bool agree) {
    if (calls.empty()) return;
    const Series& series = calls.front().meeting.series;
    const OptionalInt size = size_of(calls.front().process, series.communicator);
    const bool is_whole = agree && std::ssize(calls) == (series.is_of_messages() ? 2 : size);
    const int64_t least_ns = std::ranges::min(calls, {}, &Call::gpu_ns).gpu_ns;
    for (const Call& call : calls) {
      const auto own_part = [&](Total ns) { return ns * call.share / parts_per_launch; };
      CollectiveRow& row = row_of(call.op, size, bytes_of(call), call.per_member);
      row.count += call.continued ? 0 : 1;
      row.total_ns += own_part(call.gpu_ns);
      if (!is_whole) continue;
      const Total wait_ns = own_part(call.gpu_ns - least_ns);
      row.matched += call.continued ? 0 : 1;
      row.matched_ns += own_part(call.gpu_ns);
      row.wait_ns += wait_ns;
      // The messages of one kernel travel side by side, on different links.
      row.transfer_ns += series.is_of_messages() ? least_ns : own_part(least_ns);
      if (series.is_of_messages()) continue;
      Waits& waits = waits_[call.process];
      const auto ns = static_cast<double>(wait_ns);
      waits = {waits.count + 1, waits.sum + ns, waits.squares + (ns * ns)};
    }
    if (agree && end_together(calls, least_ns)) compare_clocks(calls);
  }

  /// A short message may be sent long before it is asked for, but not if its receiver waited.
  static bool end_together(const std::vector<Call>& calls, int64_t least_ns) {
    return std::ranges::all_of(calls, [&](const Call& call) {
      if (!is_point_to_point(call.op)) return ends_together(call.op);
      return call.share == parts_per_launch &&
             (call.op == CollectiveOp::receive || call.gpu_ns == least_ns);
    });
  }

  void compare_clocks(const std::vector<Call>& calls) {
    constexpr size_t most_kept = 32;
    const auto end_of = [&](const Call& call) -> std::optional<Total> {
      const OptionalInt epoch_ns = processes_[call.process].process.epoch_ns;
      if (!epoch_ns || !call.has_start) return std::nullopt;
      return Total{*epoch_ns} + call.start_ns + call.gpu_ns;
    };
    const Call& first = calls.front();
    const std::optional<Total> base_ns = end_of(first);
    std::string_view host = processes_[first.process].process.host;
    ClockLink link{host, {}, is_point_to_point(first.op)};
    for (const Call& call : calls) {
      link.to = processes_[call.process].process.host;
      const std::optional<Total> end_ns = end_of(call);
      if (std::exchange(host, link.to) == link.to || link.to == link.from || !base_ns || !end_ns)
        continue;
      std::vector<Total>& offsets_ns = results_of(first.process).clock_links[link];
      if (offsets_ns.size() < most_kept) offsets_ns.push_back(*end_ns - *base_ns);
    }
  }

  void close_series() {
    for (const auto& [process, waits] : std::exchange(waits_, {})) {
      result_.wait_variances_[process] +=
          std::max(waits.squares - (waits.sum * waits.sum / waits.count), 0.0);
    }
  }

  Collectives& result_;
  const Processes& processes_;
  const Standings& standings_;
  std::vector<Run> runs_;
  std::vector<Rosters> rosters_;
  /// Each process's run, and its place in that.
  std::vector<std::pair<size_t, size_t>> places_;
  std::vector<Call> present_;
  /// In the current series.
  std::map<ProcessId, Waits> waits_;
  std::set<std::pair<size_t, CommunicatorId>> mismatched_;
  std::map<std::tuple<CollectiveOp, OptionalInt, OptionalInt>, CollectiveRow> rows_;
};

void Collectives::match(const Processes& processes, const Standings& standings) {
  Matcher matcher(*this, processes, standings);
  calls_.drain([&](const Call& call) { matcher.add(call); });
  matcher.end_calls();
  for (const auto& [key, total] : std::exchange(summarised_, {})) matcher.add(key, total);
  matcher.finish();
}

const Collectives::OfRun& Collectives::of(const Run& run) const {
  const auto found = runs_.find(run.members.front()->id);
  return found == runs_.end() ? nothing_ : found->second;
}

std::optional<double> Collectives::wait_variance_of(ProcessId process) const {
  const auto found = wait_variances_.find(process);
  return found == wait_variances_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace gpuprofile::tool
