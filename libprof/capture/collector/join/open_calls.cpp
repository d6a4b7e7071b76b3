#include "capture/collector/join/open_calls.h"

#include <algorithm>
#include <utility>

namespace gpuprofile::capture {

using cupti::CallKind;

Duration OpenCalls::Entry::grace() const {
  using namespace std::chrono_literals;
  if (replayed) return 500ms;
  // A call with no record may have been captured into a graph, or its buffer may be late. A graph
  // with a loop may still be running.
  return origin.matched && origin.function->kind != CallKind::graph_launch ? 100ms : 5s;
}

void OpenCalls::add(uint32_t correlation, Origin origin) {
  if (calls_.size() < max_calls) {
    calls_.insert_or_assign(correlation, Entry{std::move(origin)});
  } else {
    overflowed_ = true;
  }
}

Origin* OpenCalls::find(uint32_t correlation) {
  const auto found = calls_.find(correlation);
  return found == calls_.end() ? nullptr : &found->second.origin;
}

bool OpenCalls::is_launching() const {
  return std::ranges::any_of(calls_, [](const auto& call) {
    const Origin& origin = call.second.origin;
    return origin.leave_ns == 0 && origin.recorded && origin.function->launches();
  });
}

void OpenCalls::matched(uint32_t correlation) {
  const auto found = calls_.find(correlation);
  if (found == calls_.end()) return;
  Entry& entry = found->second;
  if (std::exchange(entry.origin.matched, true)) return;
  int64_t& through_ns = delivered_through_ns_[entry.origin.thread];
  through_ns = std::max(through_ns, entry.origin.enter_ns);
  if (entry.origin.function->kind == CallKind::graph_launch) note_replay(correlation, entry.origin);
  // Only a plain launch is sure to have one record and no more.
  if (entry.origin.function->kind == CallKind::kernel_launch && !entry.origin.counted)
    calls_.erase(found);
}

void OpenCalls::add_graph(const void* graph, bool holds_kernel) {
  if (yielding_.size() == max_calls) yielding_.clear();
  if (holds_kernel) {
    yielding_.insert(graph);
  } else {
    yielding_.erase(graph);
  }
}

/// CUDA runs the launches of one graph one after another, in whichever streams.
void OpenCalls::note_replay(uint32_t correlation, const Origin& launch) {
  add_graph(launch.handle, true);
  const auto [latest, is_first] = latest_replay_.try_emplace(launch.handle, correlation);
  const auto earlier = calls_.find(std::exchange(latest->second, correlation));
  if (is_first || earlier == calls_.end()) return;
  const int64_t returned_ns = earlier->second.origin.leave_ns;
  earlier->second.replayed = returned_ns != 0 && returned_ns <= launch.enter_ns;
}

void OpenCalls::sweep(int64_t now_ns, int64_t settled_ns, const Missing& missing) {
  std::unordered_map<int64_t, int64_t> still_needed;
  for (auto call = calls_.begin(); call != calls_.end();) {
    Entry& entry = call->second;
    const int64_t through_ns = delivered_through_ns_[entry.origin.thread];
    const bool graph = entry.origin.function->kind == CallKind::graph_launch;
    const bool settled = entry.origin.leave_ns != 0 && entry.origin.leave_ns < settled_ns;
    const bool over =
        settled || through_ns > entry.origin.enter_ns || (entry.origin.matched && !graph);
    if (over && entry.over_since_ns == 0) entry.over_since_ns = now_ns;
    if (over && now_ns - entry.over_since_ns >= entry.grace().count()) {
      if (entry.origin.owed && !entry.origin.matched) missing(entry.origin);
      call = calls_.erase(call);
    } else {
      still_needed[entry.origin.thread] = through_ns;
      ++call;
    }
  }
  delivered_through_ns_ = std::move(still_needed);
  std::erase_if(latest_replay_, [&](const auto& graph) { return !calls_.contains(graph.second); });
}

void OpenCalls::give_up(int64_t settled_ns, const Missing& missing) const {
  for (const auto& [correlation, entry] : calls_) {
    const Origin& origin = entry.origin;
    if (origin.owed && !origin.matched && origin.leave_ns < settled_ns) missing(origin);
  }
}

}  // namespace gpuprofile::capture
