#include "fake_cuda/driver/gpu.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>
#include <utility>

#include "fake_cuda/driver/tracing.h"

namespace fake_cuda {
namespace {

constexpr int64_t launch_latency_ns = 3000;
constexpr int64_t gap_between_tasks_ns = 100;
constexpr int64_t event_ns = 1300 - gap_between_tasks_ns;
constexpr int64_t event_after_work_ns = 1200 - gap_between_tasks_ns;
constexpr size_t queue_capacity = 1024;
constinit std::atomic<int> threads_needing_room;
constexpr uint32_t first_stream_id = 7;
constexpr uint32_t conditional_stream_id = 3;

std::atomic<int> faults = 0;

std::vector<CUstream>& streams() {
  static auto* const all = new std::vector<CUstream>;
  return *all;
}

uint64_t node_id(uint32_t graph, uint32_t node) { return (uint64_t{graph} << 32) | node; }

void abort_context(CUcontext context) {
  context->error = CUDA_ERROR_ILLEGAL_ADDRESS;
  ++faults;
  for (CUstream stream : streams()) {
    if (stream->context != context) continue;
    for (const auto& work : stream->queue) work->state = Work::State::aborted;
    stream->queue.clear();
  }
}

/// Nothing sees the host write the word. It does so just after it has queued a launch and an event.
bool end_hold(const CUstream_st& stream, Work& hold, int64_t now) {
  const uint32_t word = __atomic_load_n(hold.marker->word, __ATOMIC_ACQUIRE);
  if (static_cast<int32_t>(word - hold.marker->value) < 0) return false;
  const auto launch =
      std::ranges::find_if(stream.queue, [](const auto& work) { return !work->marker; });
  // A graph's own events are part of its launch.
  const auto event = std::find_if(launch, stream.queue.end(), [&](const auto& work) {
    return work->marker && work->graph == 0;
  });
  hold.end_ns = std::max(
      hold.end_ns, event != stream.queue.end() ? (*event)->queued_ns + launch_latency_ns : now);
  return true;
}

/// Ends the first work of a stream if its time has come.
bool end_next(CUstream_st& stream, int64_t now) {
  if (stream.queue.empty()) return false;
  Work& work = *stream.queue.front();
  const auto* kernel = std::get_if<Kernel>(&work.what);
  if (kernel != nullptr && kernel->starts_early && work.start_ns < stream.free_at_ns)
    work.early_ns = stream.free_at_ns - std::max(work.start_ns, stream.last_start_ns);
  work.start_ns = std::max(work.start_ns, stream.free_at_ns);
  for (const auto& earlier : work.after) {
    if (!earlier->ended()) return false;
    work.start_ns = std::max(work.start_ns, earlier->end_ns + gap_between_tasks_ns);
  }
  work.end_ns = work.start_ns + work.duration_ns;
  const bool released = work.flag != nullptr && __atomic_load_n(work.flag, __ATOMIC_ACQUIRE) != 0;
  if (released && now > work.start_ns) work.end_ns = std::min(work.end_ns, now);
  if (work.marker && work.marker->word != nullptr && !end_hold(stream, work, now)) return false;
  if (work.end_ns > now) return false;

  if (work.faults) {
    abort_context(stream.context);
    return true;
  }
  stream.last_start_ns = work.start_ns;
  stream.free_at_ns = work.end_ns + gap_between_tasks_ns;
  work.after.clear();
  work.state = Work::State::finished;
  stream.queue.pop_front();
  return true;
}

void advance_locked() {
  const int64_t now = now_ns();
  for (bool progress = true; progress;) {
    progress = false;
    for (CUstream stream : streams()) {
      while (end_next(*stream, now)) progress = true;
    }
  }
}

bool take_turns(const CUstream_st& a, const CUstream_st& b) {
  const CUstream_st* legacy = a.context->legacy_stream;
  return &a != &b && a.context == b.context && a.blocking && b.blocking &&
         (&a == legacy || &b == legacy);
}

void wait_for_room(const CUstream_st& stream) {
  bool waits = false;
  wait_until([&] {
    const bool is_full = stream.queue.size() >= queue_capacity;
    if (std::exchange(waits, is_full) != is_full) threads_needing_room += is_full ? 1 : -1;
    return !is_full;
  });
}

void enqueue(const std::shared_ptr<Work>& work, CUstream_st& stream) {
  const auto lock = lock_gpu();
  if (stream.context->error != CUDA_SUCCESS) {
    work->state = Work::State::aborted;
    return;
  }
  for (CUstream other : streams()) {
    if (take_turns(stream, *other) && !other->queue.empty()) {
      work->after.push_back(other->queue.back());
    }
  }
  std::ranges::move(std::exchange(stream.joined, {}), std::back_inserter(work->after));
  work->queued_ns = now_ns();
  work->start_ns = work->queued_ns + launch_latency_ns;
  const bool follows_work = !std::exchange(stream.ends_in_marker, work->marker.has_value());
  if (work->marker && work->marker->event != nullptr) {
    work->marker->event->work = {work};
    if (follows_work) work->duration_ns += event_after_work_ns;
  }
  stream.queue.push_back(work);
}

CUstream per_thread_stream(CUcontext context) {
  thread_local std::map<uint32_t, CUstream> own;
  CUstream& stream = own[context->id];
  if (!stream) stream = create_stream(context, true);
  return stream;
}

void announce_copy(CUgraphNode_st& made, uint64_t original) {
  Tool* tool = attached_tool();
  if (!tool) return;
  CUgraphNode_st copied{original};
  CUpti_GraphData nodes{.node = &made, .originalNode = original != 0 ? &copied : nullptr};
  const CUpti_ResourceData data{.context = current_context(), .resourceDescriptor = &nodes};
  tool->callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, &data);
  if (original != 0) {
    tool->callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, &data);
  }
}

/// The copy's nodes then move into the executable graph and get new ids, of which CUPTI is not
/// told.
void announce_body(const CUgraph_st& body, CUgraphExec_st& graph) {
  const uint32_t copy = new_graph_id();
  for (uint32_t node = 0; node < body.nodes.size(); ++node) {
    CUgraphNode_st& made = graph.handles.emplace_back(node_id(copy, node));
    announce_copy(made, node_id(body.id, node));
    made.id = node_id(graph.id, static_cast<uint32_t>(graph.nodes.size()) + node);
  }
}

}  // namespace

int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::unique_lock<std::mutex> lock_gpu() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

CUstream create_stream(CUcontext context, bool blocking) {
  const auto lock = lock_gpu();
  const auto id = static_cast<uint32_t>(first_stream_id + streams().size());
  return streams().emplace_back(
      new CUstream_st{.context = context, .id = id, .blocking = blocking});
}

CUstream resolve(CUstream handle, bool per_thread_default) {
  if (!handle) handle = per_thread_default ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  if (handle == CU_STREAM_LEGACY) return current_context()->legacy_stream;
  if (handle == CU_STREAM_PER_THREAD) return per_thread_stream(current_context());
  return handle;
}

std::shared_ptr<const Work> submit(const Task& task, CUstream stream, uint32_t correlation,
                                   uint32_t graph, uint32_t node) {
  if (auto lock = lock_gpu(); stream->capture) {
    const uint32_t captured = stream->capture->id;
    const auto place = static_cast<uint32_t>(stream->capture->nodes.size());
    stream->capture->nodes.push_back(task);
    lock.unlock();
    announce_node(captured, place);
    return nullptr;
  }
  // The GPU itself repeats the body of a loop, which takes no room in the queue.
  if (correlation != 0) wait_for_room(*stream);

  const auto work = std::make_shared<Work>();
  static_cast<Task&>(*work) = task;
  work->context = stream->context;
  work->stream = correlation != 0 ? stream->id : conditional_stream_id;
  work->correlation = correlation;
  work->graph = graph;
  work->node = node_id(graph, node);
  work->traced_serially = stream->context->traced_serially;
  work->replayed = stream->context->replaying;
  Tool* tool = attached_tool();
  if (task.unrecorded) tool = nullptr;
  if (tool) tool->submitting(work);
  enqueue(work, *stream);
  if (tool) tool->submitted(*work);
  return work;
}

void wait_until_no_thread_needs_room() {
  if (threads_needing_room > 0) wait_until([] { return threads_needing_room == 0; });
}

Task timed_event(CUevent event) {
  return {.what = Memset{}, .duration_ns = event_ns, .unrecorded = true, .marker = Marker{event}};
}

void announce_node(uint32_t graph, uint32_t node) {
  CUgraphNode_st made{node_id(graph, node)};
  announce_copy(made, 0);
}

void announce_copies(const CUgraph_st& original, CUgraphExec_st& graph) {
  graph.is_instrumented = attached_tool() != nullptr;
  for (uint32_t node = 0; node < original.nodes.size(); ++node)
    announce_copy(graph.handles.emplace_back(node_id(graph.id, node)), node_id(original.id, node));
  for (const Task& task : original.nodes) {
    if (task.body) announce_body(*task.body, graph);
  }
}

void advance() {
  const auto lock = lock_gpu();
  advance_locked();
}

void wait_until(const std::function<bool()>& done) {
  for (;; std::this_thread::sleep_for(std::chrono::microseconds(20))) {
    const auto lock = lock_gpu();
    advance_locked();
    if (done()) return;
  }
}

void wait_until_idle(CUcontext context) {
  wait_until([&] {
    return std::all_of(streams().begin(), streams().end(), [&](CUstream stream) {
      return stream->context != context || stream->queue.empty();
    });
  });
}

std::vector<std::shared_ptr<const Work>> latest_work(CUcontext context) {
  const auto lock = lock_gpu();
  std::vector<std::shared_ptr<const Work>> latest;
  for (CUstream stream : streams()) {
    if (stream->context == context && !stream->queue.empty())
      latest.push_back(stream->queue.back());
  }
  return latest;
}

uint32_t new_graph_id() {
  static std::atomic<uint32_t> last = 0;
  return ++last;
}

int fault_count() { return faults; }

bool invalidate_captures(const std::function<bool(const CUstream_st&)>& affected) {
  const auto lock = lock_gpu();
  bool any = false;
  for (CUstream stream : streams()) {
    if (stream->capture && affected(*stream)) any = stream->capture->invalidated = true;
  }
  return any;
}

}  // namespace fake_cuda
