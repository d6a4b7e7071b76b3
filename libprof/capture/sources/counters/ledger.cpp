#include "capture/sources/counters/ledger.h"

#include <algorithm>

#include "cupti/counters/range_profiler.h"

namespace gpuprofile::capture {
namespace {

/// A captured launch leaves no record, so its entry goes only when this many have followed it.
constexpr size_t max_entries = 1U << 17U;
/// Nor do copies while they are not being traced.
constexpr size_t max_expected_graphs = 1024;

}  // namespace

void Ledger::counting(LaunchKey launch) {
  const Lock lock(mutex_);
  entry(launch).began_ns = monotonic_ns();
}

void Ledger::counted(LaunchKey launch, metrics::Reading reading) {
  const Lock lock(mutex_);
  Entry& found = entry(launch);
  found.reading = std::move(reading);
  found.settled = true;
}

void Ledger::sampled(LaunchKey launch, std::vector<PcSamples> places) {
  const Lock lock(mutex_);
  Entry& found = entry(launch);
  found.sampled = std::move(places);
  found.settled = true;
}

void Ledger::not_counted(LaunchKey launch, Uncounted why) {
  const Lock lock(mutex_);
  Entry& found = entry(launch);
  found.uncounted = why;
  found.settled = true;
}

void Ledger::forget(LaunchKey launch) {
  const Lock lock(mutex_);
  entries_.erase(launch);
}

void Ledger::expect_node(LaunchKey launch, cupti::Activity::Kind kind, int64_t bytes) {
  const Lock lock(mutex_);
  expected_[launch.correlation].push_back({launch.node, kind, bytes});
  if (expected_.size() > max_expected_graphs) {
    expected_.erase(expected_.begin()->first == launch.correlation ? std::next(expected_.begin())
                                                                   : expected_.begin());
  }
}

bool Ledger::identify(cupti::Activity& activity) {
  using Kind = cupti::Activity::Kind;
  if (cupti::is_profilers_kernel(activity.name)) return true;
  // These have their ids: nodes of a graph that ran whole, and replayed ones.
  if (activity.kind == Kind::kernel && activity.node != 0) return true;
  const Lock lock(mutex_);
  const auto launch = expected_.find(activity.correlation);
  if (launch == expected_.end()) return true;
  auto& nodes = launch->second;
  // A copy runs as a graph of its own, and is recorded as one when graphs are traced whole.
  const auto node = std::ranges::find_if(nodes, [&](const ExpectedNode& expected) {
    return expected.kind == activity.kind ||
           (expected.kind == Kind::copy && activity.kind == Kind::graph);
  });
  if (node == nodes.end()) return true;
  if (node->kind != activity.kind) {
    activity.kind = Kind::copy;
    activity.name = "memcpy";
    activity.bytes = node->bytes;
  }
  activity.set_node(node->id);
  nodes.erase(node);
  if (nodes.empty()) expected_.erase(launch);
  return activity.kind != Kind::graph;
}

void Ledger::hold(Launch launch) {
  const Lock lock(mutex_);
  const auto found = entries_.find({launch.activity.correlation, launch.activity.node});
  const bool first = found != entries_.end() && !std::exchange(found->second.claimed, true);
  if (!first && cupti::is_profilers_kernel(launch.activity.name)) return;
  held_.push_back({std::move(launch), monotonic_ns()});
}

bool Ledger::release(Duration patience,
                     const std::function<void(const Launch&, const Counts&)>& emit) {
  bool gave_up = false;
  const int64_t now_ns = monotonic_ns();
  for (Held& held : std::exchange(held_, {})) {
    cupti::Activity& activity = held.launch.activity;
    const std::optional found =
        take({activity.correlation, activity.node}, now_ns - held.since_ns >= patience.count());
    if (!found) {
      held_.push_back(std::move(held));
      continue;
    }
    if (!activity.timed() && found->began_ns && found->reading.gpu_ns) {
      activity.start_ns = std::max(*found->began_ns, held.launch.origin->enter_ns);
      activity.end_ns = activity.start_ns + *found->reading.gpu_ns;
    }
    gave_up |= !found->settled;
    emit(held.launch, {.counters = found->reading.counters,
                       .weights = found->reading.weights,
                       .disturbed = found->began_ns.has_value(),
                       .uncounted = found->settled ? found->uncounted : Uncounted::unread,
                       .sampled = found->sampled ? &*found->sampled : nullptr});
  }
  return gave_up;
}

Ledger::Entry& Ledger::entry(LaunchKey launch) {
  if (!entries_.contains(launch)) recent_.push_back(launch);
  if (recent_.size() > max_entries) {
    entries_.erase(recent_.front());
    recent_.pop_front();
  }
  return entries_[launch];
}

std::optional<Ledger::Entry> Ledger::take(LaunchKey launch, bool even_unsettled) {
  const Lock lock(mutex_);
  const auto found = entries_.find(launch);
  if (found == entries_.end()) return Entry{.settled = true};
  if (!found->second.settled && !even_unsettled) return std::nullopt;
  return std::move(entries_.extract(found).mapped());
}

}  // namespace gpuprofile::capture
