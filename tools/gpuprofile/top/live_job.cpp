#include "top/live_job.h"

#include <algorithm>
#include <variant>

#include "model/durations.h"

namespace gpuprofile::tool {
namespace {

/// Work reaches a log up to this long after other lines of the same moment.
constexpr int64_t work_lag_ns = 2 * one_second_ns;
/// Each may take 8 bytes until it is settled, and a job may have thousands of logs.
constexpr int64_t operations_between_settling = 1'000'000;

/// The screen shows neither, and a command line may take 64 KiB for each of thousands of ranks.
Process without_long_fields(Process process) {
  process.command.clear();
  process.settings.clear();
  return process;
}

}  // namespace

void LiveJob::add(std::string_view proc, const Record& record) {
  const auto* process = std::get_if<Process>(&record);
  const ProcessId id = process != nullptr ? processes_.add(proc, without_long_fields(*process))
                                          : processes_.add(proc, record);
  live_.resize(processes_.size());
  std::visit(Overloaded{
                 [&](const Kernel& kernel) { add_operation(id, kernel, kernel.name); },
                 [&](const Copy& copy) { add_operation(id, copy, copy.name); },
                 [&](const Memset& memset) { add_operation(id, memset, memset.name); },
                 [&](const Graph& graph) { add_operation(id, graph, "(whole graphs)"); },
                 [&](const Summary& summary) { add_summary(id, summary); },
                 [&](const Interval& interval) { add_interval(id, interval); },
                 [&](const Unfinished& launch) { add_unfinished(id, launch); },
                 [&](const Recent& launch) { cancel_stall(id, launch); },
                 [&](const Communicator& line) { standings_.add(id, line); },
                 [&](const Collective& line) { standings_.add(id, line); },
                 [&](const Note& note) { warnings_.add(id, note); },
                 [](const auto& /*other*/) {},
             },
             record);
}

int64_t LiveJob::unix_ns(ProcessId id, Total ns) const {
  return std::max<int64_t>(saturated(ns + processes_[id].process.epoch_ns.value_or(0)), 0);
}

void LiveJob::Tally::add_time(int64_t from_ns, int64_t to_ns, Total ns) {
  total_ns += ns;
  if (to_ns <= from_ns) return;
  const int64_t last = (to_ns - 1) / one_second_ns;
  for (int64_t second = std::max(from_ns / one_second_ns, last - recent_seconds); second <= last;
       ++second) {
    const Total inside_ns = std::min<Total>(to_ns, Total{second + 1} * one_second_ns) -
                            std::max(from_ns, second * one_second_ns);
    ns_by_second[second] += ns * inside_ns / (to_ns - from_ns);
  }
  const int64_t oldest = ns_by_second.rbegin()->first - recent_seconds;
  ns_by_second.erase(ns_by_second.begin(), ns_by_second.lower_bound(oldest));
}

void LiveJob::add_operation(ProcessId id, const Operation& operation, std::string_view name) {
  cancel_stall(id, operation);
  Tally& tally = entry(tallies_, name);
  ++tally.count;
  const OptionalInt ns = measured_ns(operation);
  if (!ns || !operation.start_ns) return tally.add_time(0, 0, ns.value_or(0));
  const int64_t from_ns = unix_ns(id, *operation.start_ns);
  const int64_t to_ns = unix_ns(id, Total{*operation.start_ns} + *ns);
  tally.add_time(from_ns, to_ns, *ns);
  live_[id].devices[operation.device.value_or(0)].add_work(from_ns, to_ns);
  if (++operations_ % operations_between_settling == 0) settle_all();
}

void LiveJob::settle_all() {
  for (LiveProcess& process : live_) {
    for (auto& [number, device] : process.devices) device.settle();
  }
}

void LiveJob::add_summary(ProcessId id, const Summary& summary) {
  if (summary.count < 1) return;
  Tally& tally =
      entry(tallies_, summary.kind == OperationKind::graph ? "(whole graphs)" : summary.name);
  tally.count += summary.count;
  tally.estimated |= summary.estimated > 0;
  tally.add_time(unix_ns(id, summary.start_ns),
                 unix_ns(id, Total{summary.start_ns} + summary.span_ns),
                 timed_count(summary) > 0 ? *summary.total_ns : 0);
}

void LiveJob::add_interval(ProcessId id, const Interval& interval) {
  estimated_ |= interval.estimated;
  live_[id].interval_ns = std::max(live_[id].interval_ns, interval.span_ns);
  live_[id].devices[interval.device].add_interval(
      unix_ns(id, interval.start_ns), unix_ns(id, Total{interval.start_ns} + interval.span_ns),
      interval.busy_ns);
}

void LiveJob::add_unfinished(ProcessId id, const Unfinished& launch) {
  Stuck& stuck = live_[id].stuck[{launch.id, launch.node}];
  // A launch that is still stalled when its process exits has stalled all the same.
  if (stuck.reason == UnfinishedReason::none || launch.reason == UnfinishedReason::fault)
    stuck = stuck_of(launch);
}

/// Its own line ends a stall, and so does later work that ran in its stream.
void LiveJob::cancel_stall(ProcessId id, const Operation& ended) {
  if (!ended.id) return;
  std::erase_if(live_[id].stuck, [&](const auto& known) {
    const Stuck& stuck = known.second;
    if (stuck.id == ended.id) return stuck.node == ended.node;
    return stuck.id && stuck.id < ended.id && ended.stream && stuck.stream == ended.stream &&
           stuck.device == ended.device && measured_ns(ended);
  });
}

/// Until its last work, or if the process has been heard from since, almost until then.
int64_t LiveJob::known_until_ns(ProcessId id, const RecentUse& device) const {
  const Total lag_ns = Total{work_lag_ns} + live_[id].interval_ns;
  return std::max(device.last_ns(), unix_ns(id, processes_[id].last_seen_ns.value_or(0) - lag_ns));
}

int64_t LiveJob::latest_second() const {
  int64_t latest_ns = 0;
  for (const ProcessSummary& each : processes_.all()) {
    for (const auto& [number, device] : live_[each.id].devices)
      latest_ns = std::max(latest_ns, known_until_ns(each.id, device) - 1);
  }
  return latest_ns / one_second_ns;
}

std::vector<UseOfSeconds> LiveJob::use_of(ProcessId id, int64_t last, int64_t count) const {
  std::vector<UseOfSeconds> seconds(count);
  for (const auto& [number, device] : live_[id].devices) {
    for (int64_t second = last - count + 1; UseOfSeconds & use : seconds) {
      const Total start_ns = Total{second} * one_second_ns;
      const Total known_ns = std::min<Total>(start_ns + one_second_ns, known_until_ns(id, device)) -
                             std::max<Total>(start_ns, device.first_ns());
      use.add({.busy_ns = device.busy_ns(second++), .known_ns = std::max<Total>(known_ns, 0)});
    }
  }
  return seconds;
}

std::vector<LiveWork> LiveJob::busiest() const {
  const int64_t oldest = latest_second() - recent_seconds + 1;
  std::vector<LiveWork> list;
  list.reserve(tallies_.size());
  for (const auto& [name, tally] : tallies_) {
    LiveWork& work =
        list.emplace_back(LiveWork{name, 0, tally.total_ns, tally.count, tally.estimated});
    for (const auto& [second, ns] : tally.ns_by_second) work.recent_ns += second >= oldest ? ns : 0;
  }
  std::ranges::sort(list, {}, [](const LiveWork& work) {
    return std::tuple(-work.recent_ns, -work.total_ns, work.name);
  });
  return list;
}

}  // namespace gpuprofile::tool
