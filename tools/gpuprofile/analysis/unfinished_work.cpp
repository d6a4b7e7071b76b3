#include "analysis/unfinished_work.h"

#include <algorithm>
#include <utility>

#include "model/durations.h"

namespace gpuprofile::tool {
namespace {

int gravity(UnfinishedReason reason) {
  if (reason == UnfinishedReason::fault) return 2;
  return reason == UnfinishedReason::exit ? 0 : 1;
}

}  // namespace

Stuck stuck_of(const Unfinished& line) {
  return {.reason = line.reason == UnfinishedReason::none ? UnfinishedReason::stalled : line.reason,
          .name = std::string(line.name),
          .role = role_of(line.name),
          .id = line.id,
          .launch_ns = line.launch_ns,
          .cpu_ns = line.cpu_ns,
          .thread = line.thread,
          .device = line.device,
          .stream = line.stream,
          .graph = line.graph,
          .node = line.node,
          .range = std::string(line.ranges.empty() ? "" : line.ranges.back()),
          .behind_untraced = line.behind_untraced};
}

UnfinishedWork::Launch UnfinishedWork::launch_of(ProcessId process, const Operation& line) {
  return {.process = process,
          .node = line.node ? static_cast<uint32_t>(*line.node) + 1 : 0,
          .id = line.id.value_or(-1)};
}

void UnfinishedWork::add(const Ids& ids, const Unfinished& line) {
  const Launch launch = launch_of(ids.process, line);
  // Lines with no id cannot be told to be about the same launch.
  if (const auto known = named_.find(launch); line.id && known != named_.end()) {
    if (gravity(line.reason) <= gravity(known->second.reason)) return;
    named_.erase(known);
  }
  Stuck& stuck = named_.emplace(launch, stuck_of(line))->second;
  stuck.origin = ids.origin;
  if (ids.name != nullptr) stuck.role = ids.name->role;
}

void UnfinishedWork::add(const Ids& ids, const Recent& line) {
  add(ids, static_cast<const Operation&>(line));
  // Work that was queued behind a stuck launch is logged too, but with no time.
  if (!line.id || !line.stream || !measured_ns(line)) return;
  int64_t& id = reached_[{ids.process, line.device, line.stream}];
  id = std::max(id, *line.id);
}

void UnfinishedWork::add(const Ids& ids, const Operation& line) {
  if (!line.id) return;
  const Launch launch = launch_of(ids.process, line);
  const auto& [first, count] = latest_;
  if (launch.process != first.process || launch.node != first.node ||
      launch.id != Total{first.id} + count)
    ended_.add(std::exchange(latest_, {.first = launch}));
  ++latest_.count;
}

void UnfinishedWork::merge(UnfinishedWork other) {
  ended_.add(other.latest_);
  ended_.merge(std::move(other.ended_));
}

void UnfinishedWork::finish() {
  const auto cancel = [&](const Ended& ended) {
    const auto& [process, node, id] = ended.first;
    for (int64_t later = 0; later < ended.count; ++later) named_.erase({process, node, id + later});
  };
  ended_.add(latest_);
  if (!named_.empty()) ended_.drain(cancel);
  ended_.clear();
  for (auto& [launch, stuck] : std::exchange(named_, {})) {
    const auto reached = reached_.find({launch.process, stuck.device, stuck.stream});
    if (stuck.id && reached != reached_.end() && reached->second > *stuck.id) continue;
    left_[launch.process].push_back(std::move(stuck));
  }
  for (auto& [process, list] : left_) {
    std::ranges::sort(list, {}, [](const Stuck& stuck) {
      return std::tie(stuck.id, stuck.node, stuck.launch_ns, stuck.stream, stuck.name);
    });
  }
}

std::span<const Stuck> UnfinishedWork::of(ProcessId process) const {
  const auto found = left_.find(process);
  if (found == left_.end()) return {};
  return found->second;
}

}  // namespace gpuprofile::tool
