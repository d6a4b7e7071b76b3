#include "model/processes.h"

#include <algorithm>
#include <tuple>

#include "model/durations.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

[[gnu::always_inline]] inline void saw(ProcessSummary& summary, const OptionalInt& start_ns,
                                       const OptionalInt& length_ns = {}) {
  if (!start_ns) return;
  const int64_t end_ns = saturated(Total{*start_ns} + (length_ns > 0 ? *length_ns : 0));
  if (!summary.first_seen_ns || *start_ns < *summary.first_seen_ns)
    summary.first_seen_ns = start_ns;
  if (summary.last_seen_ns < end_ns) summary.last_seen_ns = end_ns;
}

/// Any line that has a time shows that the process was alive.
void note(ProcessSummary& summary, const auto& record) {
  if constexpr (requires { record.time_ns; }) {
    saw(summary, record.time_ns);
  } else if constexpr (requires { record.launch_ns; }) {
    saw(summary, record.launch_ns, record.cpu_ns);
    saw(summary, record.start_ns, record.gpu_ns);
  } else if constexpr (requires { record.span_ns; }) {
    saw(summary, record.start_ns, record.span_ns);
  } else if constexpr (requires { record.cpu_ns; }) {
    saw(summary, record.start_ns, record.cpu_ns);
  } else if constexpr (requires { record.gpu_ns; }) {
    saw(summary, record.start_ns, record.gpu_ns);
  }
}

void note(ProcessSummary& summary, const Process& process) { summary.process = process; }
void note(ProcessSummary& summary, const Device& device) {
  summary.devices[device.device] = device;
}

void note(ProcessSummary& summary, const End& end) {
  summary.end = end;
  saw(summary, end.time_ns);
}

// Where two lines disagree, the greater wins, so that their order does not matter.
void note(ProcessSummary& summary, const ThreadName& named) {
  constexpr size_t max_threads = 4096;
  auto& names = summary.thread_names;
  names[named.thread] = std::max(names[named.thread], named.name);
  if (names.size() > max_threads) names.erase(std::prev(names.end()));
}

}  // namespace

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

ProcessId Processes::add(std::string_view proc, const Record& record) {
  const ProcessId id = id_of(proc);
  std::visit([&](const auto& typed) { note(all_[id], typed); }, record);
  return id;
}

void Processes::set_rank(ProcessId id, int64_t rank, OptionalInt size, std::string_view source) {
  Process& process = all_[id].process;
  process.rank = rank;
  process.world_size = size;
  process.rank_source = source;
}

void Processes::set_helper(ProcessId helper, ProcessId helped) {
  all_[helper].helped = helped;
  ++helpers_;
}

std::vector<const ProcessSummary*> Processes::sorted() const {
  std::vector<const ProcessSummary*> list = sorted_with_helpers();
  std::erase_if(list, [](const ProcessSummary* summary) { return summary->helped.has_value(); });
  return list;
}

std::vector<const ProcessSummary*> Processes::sorted_with_helpers() const {
  std::vector<const ProcessSummary*> list;
  list.reserve(all_.size());
  for (const ProcessSummary& summary : all_) list.push_back(&summary);
  std::ranges::sort(list, {}, [](const ProcessSummary* summary) {
    const Process& p = summary->process;
    return std::tie(p.job, p.rank, p.host, p.epoch_ns, p.pid, summary->proc);
  });
  return list;
}

void Processes::set_indices() {
  for (int64_t index = 0; const ProcessSummary* summary : sorted_with_helpers())
    all_[summary->id].index = index++;
}

Total Processes::lost_records() const {
  Total lost = 0;
  for (const ProcessSummary& summary : all_) lost += summary.end ? summary.end->lost : 0;
  return lost;
}

bool Processes::simulated() const {
  return any([](const ProcessSummary& summary) {
    return std::ranges::any_of(summary.devices, [](const auto& numbered) {
      return numbered.second.name.starts_with("Simulated");
    });
  });
}

}  // namespace gpuprofile::tool
