#include "model/processes.h"

#include <algorithm>
#include <tuple>

#include "model/durations.h"
#include "text/formatted.h"

namespace gpuprofile::tool {

std::string ProcessSummary::place() const {
  std::string where = process.pid ? formatted("pid {}", *process.pid) : "a process";
  if (!process.host.empty()) where += " on " + process.host;
  return where;
}

std::string ProcessSummary::label() const {
  return process.rank ? formatted("rank {} ({})", *process.rank, place()) : place();
}

std::string ProcessSummary::full_label() const {
  if (process.job.empty()) return label();
  if (!process.rank) return formatted("{} in job {}", place(), process.job);
  return formatted("rank {} of job {} ({})", *process.rank, process.job, place());
}

ProcessId Processes::id_of(std::string_view proc) {
  if (!all_.empty() && all_[last_].proc == proc) return last_;
  const auto [found, is_new] =
      ids_.try_emplace(std::string(proc), static_cast<ProcessId>(all_.size()));
  last_ = found->second;
  if (is_new) all_.push_back({.id = last_, .proc = found->first});
  return last_;
}

void Processes::saw(ProcessId id, OptionalInt start_ns, OptionalInt length_ns) {
  if (!start_ns) return;
  ProcessSummary& summary = all_[id];
  const int64_t end_ns = saturated(Total{*start_ns} + std::max<int64_t>(length_ns.value_or(0), 0));
  summary.first_seen_ns = std::min(summary.first_seen_ns.value_or(*start_ns), *start_ns);
  summary.last_seen_ns = std::max(summary.last_seen_ns.value_or(end_ns), end_ns);
}

std::vector<const ProcessSummary*> Processes::sorted() const {
  std::vector<const ProcessSummary*> list;
  list.reserve(all_.size());
  for (const ProcessSummary& summary : all_) list.push_back(&summary);
  std::ranges::sort(list, {}, [](const ProcessSummary* summary) {
    const Process& p = summary->process;
    return std::tie(p.job, p.rank, p.host, p.epoch_ns, p.pid, summary->proc);
  });
  return list;
}

bool Processes::simulated() const {
  return std::ranges::any_of(all_, [](const ProcessSummary& summary) {
    return std::ranges::any_of(summary.devices, [](const auto& numbered) {
      return numbered.second.name.starts_with("Simulated");
    });
  });
}

}  // namespace gpuprofile::tool
