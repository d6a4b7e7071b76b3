#include "capture/collector/join/conditional_work.h"

#include <algorithm>

namespace gpuprofile::capture {

void ConditionalWork::add_graph(const cupti::GraphInstantiated& graph) {
  by_handle_.erase(graph.handle);
  if (!graph.may_have_conditions || graph.graph == 0) return;
  if (graphs_.size() == max_graphs) {
    // A program that keeps making graphs may have few with conditions, and those for a long time.
    auto oldest = std::ranges::find(graphs_, false, [](auto& each) { return each.second.has_run; });
    if (oldest == graphs_.end()) oldest = graphs_.begin();
    while (!oldest->second.replays.empty()) drop_first(oldest->second);
    if (find(oldest->second.handle) == &oldest->second) by_handle_.erase(oldest->second.handle);
    graphs_.erase(oldest);
  }
  graphs_[graph.graph].handle = graph.handle;
  by_handle_[graph.handle] = graph.graph;
}

ConditionalWork::Graph* ConditionalWork::find(const void* handle) {
  const auto found = by_handle_.find(handle);
  return found == by_handle_.end() ? nullptr : &graphs_.at(found->second);
}

void ConditionalWork::entered(const Origin& call, uint32_t correlation,
                              const std::function<bool(uint32_t)>& is_due) {
  Graph* graph = find(call.handle);
  if (graph == nullptr) return;
  for (int i = 0; i < 2 && launches_ >= max_launches && graph->replays.size() > 1; ++i)
    drop_first(*graph);
  const uint32_t ahead = last_on_stream_[call.stream];
  graph->replays.push_back({call, correlation, ahead, is_due(ahead)});
  ++launches_;
  spans_.try_emplace(correlation);
  spans_.try_emplace(ahead);
}

void ConditionalWork::left(const Origin& call, uint32_t correlation, bool succeeded) {
  if (last_on_stream_.size() > max_launches) last_on_stream_.clear();
  if (succeeded) last_on_stream_[call.stream] = correlation;
  Graph* graph = call.kernel == nullptr ? find(call.handle) : nullptr;
  if (graph == nullptr || graph->replays.empty()) return;
  Replay& last = graph->replays.back();
  if (last.correlation != correlation) return;
  last.origin.leave_ns = call.leave_ns;
  if (succeeded) return;
  spans_.erase(correlation);
  graph->replays.pop_back();
  --launches_;
}

void ConditionalWork::drop_first(Graph& graph) {
  spans_.erase(graph.replays.front().correlation);
  spans_.erase(graph.replays.front().ahead);
  graph.replays.pop_front();
  --launches_;
}

void ConditionalWork::add(const cupti::Activity& activity) {
  if (activity.is_conditional()) return held_.push_back(activity);
  const auto found = spans_.find(activity.correlation);
  if (found == spans_.end() || !activity.timed()) return;
  auto& [start_ns, end_ns] = found->second;
  start_ns = start_ns == 0 ? activity.start_ns : std::min(start_ns, activity.start_ns);
  end_ns = std::max(end_ns, activity.end_ns);
}

ConditionalWork::Span ConditionalWork::span_of(uint32_t correlation) const {
  const auto found = spans_.find(correlation);
  return found == spans_.end() ? Span() : found->second;
}

bool ConditionalWork::advance(Graph& graph, int64_t time_ns, int64_t delivered_ns, bool complete) {
  // By how much the host's clock and the GPU's may disagree.
  constexpr int64_t clock_slack_ns = 1'000;
  for (; graph.replays.size() > 1; drop_first(graph)) {
    const Replay& current = graph.replays[0];
    const Replay& next = graph.replays[1];
    if (next.origin.enter_ns > time_ns + clock_slack_ns) return true;
    const Span ahead = span_of(next.ahead);
    if (ahead.end_ns > time_ns) return true;
    if (time_ns > delivered_ns) return false;
    if (ahead.end_ns == 0 && next.ahead_is_due && !complete) return true;

    const int64_t current_ns = span_of(current.correlation).start_ns;
    const int64_t next_ns = span_of(next.correlation).start_ns;
    const bool nodes_come_first =
        current_ns != 0 && current_ns <= std::min(current.first_kernel_ns, time_ns);
    if (nodes_come_first && (next_ns == 0 ? !complete : next_ns > time_ns)) return true;
  }
  return true;
}

void ConditionalWork::release(int64_t delivered_ns, bool complete, const Output& output) {
  // CUPTI gives the kernels of one round of a loop last first.
  std::ranges::stable_sort(held_, {}, &cupti::Activity::start_ns);
  auto kernel = held_.begin();
  for (; kernel != held_.end(); ++kernel) {
    const auto found = graphs_.find(kernel->graph);
    if (found == graphs_.end() || found->second.replays.empty()) {
      output(*kernel, nullptr);
      continue;
    }
    Graph& graph = found->second;
    if (kernel->timed() && !advance(graph, kernel->start_ns, delivered_ns, complete)) break;
    graph.has_run = true;
    Replay& replay = graph.replays.front();
    if (kernel->timed())
      replay.first_kernel_ns = std::min(replay.first_kernel_ns, kernel->start_ns);
    kernel->correlation = replay.correlation;
    output(*kernel, &replay.origin);
    replay.origin.matched = true;
  }
  held_.erase(held_.begin(), kernel);
}

void ConditionalWork::give_up(const std::function<void(const Origin&)>& take) {
  for (auto& [number, graph] : graphs_) {
    for (; graph.has_run && !graph.replays.empty(); drop_first(graph))
      take(graph.replays.front().origin);
  }
}

}  // namespace gpuprofile::capture
