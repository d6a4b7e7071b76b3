#include "analysis/cluster/rank_work.h"

#include <algorithm>
#include <tuple>

#include "model/durations.h"

namespace gpuprofile::tool {
namespace {

__uint128_t squares_of(int64_t ns, int64_t count) {
  const auto time = static_cast<__uint128_t>(std::max<int64_t>(ns, 0));
  return time * time * static_cast<__uint128_t>(std::max<int64_t>(count, 0));
}

void increase(int64_t& sum, int64_t more) { sum = saturated(Total{sum} + more); }

float blocks_in(const Extent& grid) {
  return static_cast<float>(grid[0]) * static_cast<float>(grid[1]) * static_cast<float>(grid[2]);
}

bool is_placed(const Operation& operation) { return operation.start_ns && operation.gpu_ns > 0; }

int64_t end_of(const Operation& placed) {
  return saturated(Total{placed.start_ns.value_or(0)} + placed.gpu_ns.value_or(0));
}

void extend_summaries(Work& work, int64_t start_ns, int64_t span_ns) {
  work.summarised_until_ns =
      std::max(work.summarised_until_ns, OptionalInt(saturated(Total{start_ns} + span_ns)));
}

void keep_if_later(LastOperation& last, const Operation& placed) {
  const int64_t end_ns = end_of(placed);
  if (end_ns < last.end_ns) return;
  const std::string_view range = placed.ranges.empty() ? "" : placed.ranges.back();
  if (end_ns == last.end_ns && std::tie(placed.name, range) < std::tie(last.name, last.range))
    return;
  last.end_ns = end_ns;
  last.name = placed.name;
  if (last.range != range) last.range = range;
}

}  // namespace

double KernelUse::variance() const {
  if (count < 2) return 0;
  const auto launches = static_cast<double>(count);
  const double spread = static_cast<double>(squares) - (launches * mean_ns() * mean_ns());
  return std::max(spread, 0.0) / (launches - 1);
}

Work& RankWork::work_of(ProcessId process) {
  if (process >= processes_.size()) processes_.resize(process + 1);
  return processes_[process];
}

KernelUse& RankWork::use_of(ProcessId process, std::string_view symbol, std::string_view name) {
  const std::string_view key = symbol.empty() ? name : symbol;
  auto kind = kind_numbers_.find(key);
  if (kind == kind_numbers_.end()) {
    kinds_.push_back({.key = std::string(key), .name = std::string(name), .role = role_of(name)});
    kind = kind_numbers_.emplace(kinds_.back().key, kinds_.size() - 1).first;
  }
  std::vector<KernelUse>& uses = work_of(process).kernels;
  const auto [use, is_new] = use_numbers_.try_emplace((uint64_t{process} << 32U) | kind->second,
                                                      static_cast<uint32_t>(uses.size()));
  if (is_new) uses.push_back({.kind = &kinds_[kind->second]});
  return uses[use->second];
}

void RankWork::place(ProcessId process, const Operation& operation, Role role) {
  Work& work = work_of(process);
  const int64_t device = operation.device.value_or(0);
  work.devices.insert(device);
  if (!is_placed(operation)) return;
  keep_if_later(work.last, operation);
  overlap_.add({.process = process,
                .device = static_cast<int16_t>(device),
                .communicates = role != Role::compute,
                .start_ns = operation.start_ns.value_or(0),
                .gpu_ns = operation.gpu_ns.value_or(0)});
}

void RankWork::add(ProcessId process, const Kernel& launch) {
  KernelUse& use = use_of(process, launch.symbol, launch.name);
  Work& work = work_of(process);
  place(process, launch, use.kind->role);
  increase(work.launches, 1);
  const OptionalInt gpu_ns = measured_ns(launch);
  if (!gpu_ns) return;

  work.kernel_ns += *gpu_ns;
  increase(use.count, 1);
  increase(use.total_ns, *gpu_ns);
  use.squares += squares_of(*gpu_ns, 1);
  if (launch.grid) use.max_blocks = std::max(use.max_blocks, blocks_in(*launch.grid));
  if (use.kind->role == Role::rendezvous && launch.start_ns) {
    work.meetings.insert(
        {.id = launch.id, .node = launch.node, .end_ns = end_of(launch), .name = use.kind->name});
    if (work.meetings.size() > max_meetings) work.meetings.erase(std::prev(work.meetings.end()));
  }
}

void RankWork::add(ProcessId process, const Operation& operation) {
  place(process, operation, Role::compute);
}

void RankWork::add(ProcessId process, const Recent& launch) {
  if (is_placed(launch)) keep_if_later(work_of(process).last, launch);
}

void RankWork::add(ProcessId process, const Unfinished& launch) {
  work_of(process).devices.insert(launch.device.value_or(0));
}

void RankWork::add(ProcessId process, const Summary& summary) {
  if (summary.count < 1) return;
  Work& work = work_of(process);
  const int64_t timed = timed_count(summary);
  const int64_t total_ns = timed > 0 ? summary.total_ns.value_or(0) : 0;
  work.devices.insert(summary.device.value_or(0));
  work.summarised = true;
  extend_summaries(work, summary.start_ns, summary.span_ns);
  work.estimated |= summary.estimated > 0;
  if (summary.kind != OperationKind::kernel) {
    work.summarised_compute_ns += total_ns;
    return;
  }

  KernelUse& use = use_of(process, summary.symbol, summary.name);
  const bool computes = use.kind->role == Role::compute;
  (computes ? work.summarised_compute_ns : work.summarised_communication_ns) += total_ns;
  increase(work.launches, summary.count);
  if (timed == 0) return;
  work.kernel_ns += total_ns;
  increase(use.count, timed);
  increase(use.total_ns, total_ns);
  use.max_blocks = std::max(use.max_blocks, static_cast<float>(summary.max_blocks.value_or(0)));
  // Spread about the exact mean: a bucket's middle may be off by more than the launches vary.
  const int64_t mean_ns = total_ns / timed;
  use.squares += squares_of(mean_ns, timed) + (2 * squares_of(1, mean_ns) * (total_ns % timed));
  for (size_t at = 0; at + 1 < summary.histogram.size(); at += 2) {
    const int64_t ns = std::max<int64_t>(summary.histogram[at], 0);
    use.squares += squares_of(std::abs(ns - mean_ns), summary.histogram[at + 1]);
  }
}

void RankWork::add(ProcessId process, const Interval& interval) {
  Work& work = work_of(process);
  work.devices.insert(interval.device);
  work.estimated |= interval.estimated;
  extend_summaries(work, interval.start_ns, interval.span_ns);
}

void RankWork::add(ProcessId process, const Context& context) {
  if (context.device) work_of(process).devices.insert(*context.device);
}

void RankWork::finish() {
  use_numbers_ = {};
  overlap_.finish();
  for (Work& work : processes_) {
    std::erase_if(work.kernels, [](const KernelUse& use) { return use.count == 0; });
    std::ranges::sort(work.kernels, {},
                      [](const KernelUse& use) -> std::string_view { return use.kind->key; });
  }
}

const Work& RankWork::of(ProcessId process) const {
  return process < processes_.size() ? processes_[process] : nothing_;
}

bool RankWork::estimated() const { return std::ranges::any_of(processes_, &Work::estimated); }

}  // namespace gpuprofile::tool
