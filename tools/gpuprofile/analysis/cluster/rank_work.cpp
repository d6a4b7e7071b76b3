#include "analysis/cluster/rank_work.h"

#include <algorithm>
#include <tuple>
#include <utility>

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

int64_t end_of(const Operation& placed) {
  return saturated(Total{placed.start_ns.value_or(0)} + placed.gpu_ns.value_or(0));
}

void extend_summaries(Work& work, int64_t start_ns, int64_t span_ns) {
  work.summarised_until_ns =
      std::max(work.summarised_until_ns, OptionalInt(saturated(Total{start_ns} + span_ns)));
}

void keep_if_later(LastOperation& last, int64_t end_ns, std::string_view name,
                   std::string_view range) {
  if (end_ns < last.end_ns) return;
  if (end_ns == last.end_ns && std::tie(name, range) < std::tie(last.name, last.range)) return;
  last.end_ns = end_ns;
  last.name = name;
  if (last.range != range) last.range = range;
}

void keep_if_later(LastOperation& last, const Ids& ids, const Operation& operation) {
  if (!is_placed(operation)) return;
  keep_if_later(last, end_of(operation), ids.name->text,
                operation.ranges.empty() ? "" : operation.ranges.back());
}

void keep_if_long(std::array<int64_t, 2>& longest_ns, int64_t ns) {
  for (int64_t& kept_ns : longest_ns) {
    if (ns > kept_ns) std::swap(ns, kept_ns);
  }
}

void keep_if_early(std::set<CollectiveEnd>& ends, const CollectiveEnd& end) {
  ends.insert(end);
  if (ends.size() > RankWork::max_collective_ends) ends.erase(std::prev(ends.end()));
}

}  // namespace

void KernelUse::add(const KernelUse& more) {
  kernel = more.kernel;
  increase(count, more.count);
  increase(total_ns, more.total_ns);
  max_blocks = std::max(max_blocks, more.max_blocks);
  squares += more.squares;
}

double KernelUse::variance() const {
  if (count < 2) return 0;
  const auto launches = static_cast<double>(count);
  const double spread = static_cast<double>(squares) - (launches * mean_ns() * mean_ns());
  return std::max(spread, 0.0) / (launches - 1);
}

bool Work::is_stage() const {
  if (messages + collectives > 0) return messages > 0;
  // An all-to-all has the same kernel, so this is the best that a log with no calls allows.
  return std::ranges::any_of(
      kernels, [](const KernelUse& use) { return use.kernel->role == Role::point_to_point; });
}

void RankWork::count(ProcessId process, CollectiveOp op, int64_t calls) {
  Work& work = work_of(process);
  (is_point_to_point(op) ? work.messages : work.collectives) += calls;
}

Work& RankWork::work_of(ProcessId process) {
  if (process >= processes_.size()) processes_.resize(process + 1);
  return processes_[process];
}

void RankWork::add(const Ids& ids, const Kernel& launch) {
  add(ids, static_cast<const Operation&>(launch));
  Work& work = work_of(ids.process);
  increase(work.launches, 1);
  const OptionalInt gpu_ns = measured_ns(launch);
  if (!gpu_ns) return;

  work.kernel_ns += *gpu_ns;
  work.uses[ids.name->id].add({.kernel = ids.name,
                               .count = 1,
                               .total_ns = *gpu_ns,
                               .max_blocks = launch.grid ? blocks_in(*launch.grid) : 0,
                               .squares = squares_of(*gpu_ns, 1)});
  if (ids.name->role != Role::compute) keep_if_long(work.longest_communications_ns, *gpu_ns);
  if (ids.name->role == Role::rendezvous && launch.start_ns)
    keep_if_early(work.collective_ends, {launch.id, launch.node, end_of(launch), ids.name->text});
}

void RankWork::add(const Ids& ids, const Operation& operation) {
  Work& work = work_of(ids.process);
  work.devices.insert(operation.device.value_or(0));
  keep_if_later(work.last, ids, operation);
}

void RankWork::add(const Ids& ids, const Recent& launch) {
  keep_if_later(work_of(ids.process).last, ids, launch);
}

void RankWork::add(const Ids& ids, const Unfinished& launch) {
  work_of(ids.process).devices.insert(launch.device.value_or(0));
}

void RankWork::add(const Ids& ids, const Summary& summary) {
  if (summary.count < 1) return;
  Work& work = work_of(ids.process);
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

  const bool computes = ids.name->role == Role::compute;
  (computes ? work.summarised_compute_ns : work.summarised_communication_ns) += total_ns;
  increase(work.launches, summary.count);
  if (timed == 0) return;
  work.kernel_ns += total_ns;
  work.kernel_error.add(summary);
  if (!computes) keep_if_long(work.longest_communications_ns, summary.max_ns.value_or(0));
  KernelUse use{.kernel = ids.name,
                .count = timed,
                .total_ns = total_ns,
                .max_blocks = static_cast<float>(summary.max_blocks.value_or(0))};
  // Spread about the exact mean: a bucket's middle may be off by more than the launches vary.
  const int64_t mean_ns = total_ns / timed;
  use.squares += squares_of(mean_ns, timed) + (2 * squares_of(1, mean_ns) * (total_ns % timed));
  for (size_t at = 0; at + 1 < summary.histogram.size(); at += 2) {
    const int64_t ns = std::max<int64_t>(summary.histogram[at], 0);
    use.squares += squares_of(std::abs(ns - mean_ns), summary.histogram[at + 1]);
  }
  work.uses[ids.name->id].add(use);
}

void RankWork::add(ProcessId process, const Interval& interval) {
  Work& work = work_of(process);
  work.devices.insert(interval.device);
  work.estimated |= interval.estimated;
  work.busy_error.add(interval);
  work.unknown_ns += unknown_in(interval);
  extend_summaries(work, interval.start_ns, interval.span_ns);
}

void RankWork::add(ProcessId process, const Context& context) {
  if (context.device) work_of(process).devices.insert(*context.device);
}

void RankWork::merge(const RankWork& other) {
  for (uint32_t number = 0; const Work& more : other.processes_) {
    Work& work = work_of(ProcessId{number++});
    for (const auto& [id, use] : more.uses) work.uses[id].add(use);
    increase(work.launches, more.launches);
    work.kernel_ns += more.kernel_ns;
    work.devices.insert(more.devices.begin(), more.devices.end());
    for (const CollectiveEnd& end : more.collective_ends) keep_if_early(work.collective_ends, end);
    for (const int64_t ns : more.longest_communications_ns)
      keep_if_long(work.longest_communications_ns, ns);
    if (more.last.end_ns)
      keep_if_later(work.last, *more.last.end_ns, more.last.name, more.last.range);
  }
}

void RankWork::finish() {
  for (Work& work : processes_) {
    work.kernels.reserve(work.uses.size());
    for (const auto& [id, use] : std::exchange(work.uses, {})) work.kernels.push_back(use);
    std::ranges::sort(work.kernels, {}, &KernelUse::sort_key);
  }
}

const Work& RankWork::of(ProcessId process) const {
  return process < processes_.size() ? processes_[process] : nothing_;
}

EstimateError RankWork::busy_error() const {
  EstimateError error;
  for (const Work& work : processes_) error.merge(work.busy_error);
  return error;
}

bool RankWork::estimated() const { return std::ranges::any_of(processes_, &Work::estimated); }

}  // namespace gpuprofile::tool
