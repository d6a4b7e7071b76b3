// The driver's functions for streams, events and graphs.
#include <algorithm>
#include <set>
#include <utility>

#include "fake_cuda/driver/tracing.h"
#include "fake_cuda/driver/unlisted.h"

using namespace fake_cuda;

namespace {

thread_local CUstreamCaptureMode thread_capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

/// Asking after the GPU's progress ruins a capture of that stream, and any thread's global capture.
bool ruins_a_capture(CUstream asked) {
  return invalidate_captures([&](const CUstream_st& stream) {
    return &stream == asked || (stream.capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
                                thread_capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL);
  });
}

enum class Patience : uint8_t { query, wait };

CUresult progress(CUstream asked, Patience patience, const std::function<bool()>& done) {
  if (ruins_a_capture(asked)) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  bool ended = false;
  wait_until([&] {
    ended = done();
    return ended || patience == Patience::query;
  });
  if (!ended) return CUDA_ERROR_NOT_READY;
  return current_context() ? current_context()->error.load() : CUDA_SUCCESS;
}

CUresult stream_progress(CUstream handle, Patience patience) {
  CUstream stream = resolve(handle);
  return progress(stream, patience, [&] { return stream->queue.empty(); });
}

CUresult event_progress(CUevent event, Patience patience) {
  bool aborted = false;
  const CUresult result = progress(nullptr, patience, [&] {
    aborted = std::ranges::any_of(
        event->work, [](const auto& work) { return work->context->error != CUDA_SUCCESS; });
    return std::ranges::all_of(event->work, [](const auto& work) { return work->ended(); });
  });
  return aborted ? CUDA_ERROR_ILLEGAL_ADDRESS : result;
}

std::vector<Task> running_order(const CUgraph_st& graph) {
  if (graph.edges.empty()) return graph.nodes;
  std::set<size_t> roots;
  for (size_t node = 0; node < graph.nodes.size(); ++node) roots.insert(node);
  for (const auto& [from, to] : graph.edges) roots.erase(to);
  std::vector<Task> order;
  for (size_t node = *roots.begin();
       order.push_back(graph.nodes.at(node)), graph.edges.contains(node);)
    node = graph.edges.at(node);
  return order;
}

/// The body's nodes are numbered after the graph's own.
void run_loop(const CUgraph_st& body, CUstream stream, const CUgraphExec_st& graph, uint32_t call) {
  const int64_t rounds = std::ranges::max(body.nodes, {}, &Task::rounds).rounds;
  for (int64_t round = 0; round < rounds; ++round) {
    for (auto node = static_cast<uint32_t>(graph.nodes.size()); Task task : body.nodes) {
      task.unrecorded |= !graph.is_instrumented && round > 0;
      graph.is_instrumented ? submit(task, stream, 0, graph.id, node++)
                            : submit(task, stream, call);
    }
  }
}

CUresult launch_graph(const Call& call, CUstream handle, bool per_thread) {
  return traced(call, [&](uint32_t correlation) {
    // As the callback has left it.
    CUgraphExec graph = static_cast<const cuGraphLaunch_params*>(call.parameters)->hGraph;
    if (graph == nullptr) return CUDA_ERROR_INVALID_VALUE;
    CUstream stream = resolve(handle, per_thread);
    WholeGraph whole;
    size_t allocated_bytes = 0;
    for (uint32_t node = graph->skips_first ? 1 : 0; node < graph->nodes.size(); ++node) {
      const Task& task = graph->nodes[node];
      auto work = submit(task, stream, correlation, graph->id, node);
      if (node == 0) whole.first_node = std::move(work);
      if (task.body) run_loop(*task.body, stream, *graph, correlation);
      if (task.device_launched_ns > 0)
        submit({.what = Memset{}, .duration_ns = task.device_launched_ns, .unrecorded = true},
               stream, correlation);
      allocated_bytes += task.allocated_bytes;
    }
    reserve_graph_memory(allocated_bytes);
    submit({whole}, stream, correlation, graph->id);
    return CUDA_SUCCESS;
  });
}

}  // namespace

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return traced(CALL(cuStreamCreate, stream, flags), [&] {
    *stream = create_stream(current_context(), (flags & CU_STREAM_NON_BLOCKING) == 0);
  });
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  // The stream stays, since its work goes on.
  return traced(CALL(cuStreamDestroy_v2, stream), [] {});
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return traced(CALL(cuStreamGetId, stream, id), [&] { *id = resolve(stream)->id; });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return traced(CALL(cuStreamGetCtx, stream, context),
                [&] { *context = resolve(stream)->context; });
}

CUresult cuStreamQuery(CUstream stream) {
  return traced(CALL(cuStreamQuery, stream),
                [&] { return stream_progress(stream, Patience::query); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return traced(CALL(cuStreamSynchronize, stream),
                [&] { return stream_progress(stream, Patience::wait); });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  wait_until_no_thread_needs_room();
  return traced(CALL(cuEventCreate, event, flags),
                [&] { *event = new CUevent_st{(flags & CU_EVENT_DISABLE_TIMING) == 0}; });
}

CUresult cuEventDestroy_v2(CUevent event) {
  wait_until_no_thread_needs_room();
  return traced(CALL(cuEventDestroy_v2, event).without_context(), [&] { delete event; });
}

CUresult cuEventRecord(CUevent event, CUstream handle) {
  return traced(CALL(cuEventRecord, event, handle), [&](uint32_t correlation) {
    CUstream stream = resolve(handle);
    if (event->timed) return submit(timed_event(event), stream, correlation), CUDA_SUCCESS;
    const auto lock = lock_gpu();
    event->work.clear();
    if (!stream->queue.empty()) event->work.push_back(stream->queue.back());
    std::ranges::copy(stream->joined, std::back_inserter(event->work));
    return CUDA_SUCCESS;
  });
}

#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* ms, CUevent from, CUevent to) {
  return traced(CALL(cuEventElapsedTime, ms, from, to).without_context(), [&] {
    const auto lock = lock_gpu();
    for (CUevent event : {from, to}) {
      if (!event->timed || event->work.empty()) return CUDA_ERROR_INVALID_HANDLE;
      if (!event->work.front()->ended()) return CUDA_ERROR_NOT_READY;
    }
    *ms = static_cast<float>(to->work.front()->end_ns - from->work.front()->end_ns) / 1e6F;
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags) {
  return traced(CALL(cuStreamWaitEvent, handle, event, flags), [&] {
    CUstream stream = resolve(handle);
    const auto lock = lock_gpu();
    std::ranges::copy(event->work, std::back_inserter(stream->joined));
  });
}

CUresult cuStreamWaitValue32_v2(CUstream handle, CUdeviceptr address, cuuint32_t value,
                                unsigned flags) {
  return traced(CALL(cuStreamWaitValue32_v2, handle, address, value, flags),
                [&](uint32_t correlation) {
                  const Marker hold{nullptr, reinterpret_cast<const uint32_t*>(address), value};
                  submit({.what = Memset{}, .unrecorded = true, .marker = hold}, resolve(handle),
                         correlation);
                  return CUDA_SUCCESS;
                });
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent event) {
  return traced(CALL(cuCtxRecordEvent, context, event).without_context(), [&] {
    if (invalidate_captures([&](const CUstream_st& stream) { return stream.context == context; })) {
      return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    }
    event->work = latest_work(context);
    return context->error.load();
  });
}

CUresult cuEventQuery(CUevent event) {
  return traced(CALL(cuEventQuery, event).without_context(),
                [&] { return event_progress(event, Patience::query); });
}

CUresult cuEventSynchronize(CUevent event) {
  return traced(CALL(cuEventSynchronize, event).without_context(),
                [&] { return event_progress(event, Patience::wait); });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return traced(CALL(cuThreadExchangeStreamCaptureMode, mode).without_context(),
                [&] { std::swap(*mode, thread_capture_mode); });
}

CUresult cuStreamBeginCapture_v2(CUstream handle, CUstreamCaptureMode mode) {
  return traced(CALL(cuStreamBeginCapture_v2, handle, mode), [&] {
    CUstream stream = resolve(handle);
    const auto lock = lock_gpu();
    if (stream->capture) return CUDA_ERROR_ILLEGAL_STATE;
    stream->capture = new CUgraph_st{.id = new_graph_id(), .mode = mode};
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamBeginCaptureToGraph(CUstream handle, CUgraph graph, const CUgraphNode* after,
                                     const CUgraphEdgeData* edges, size_t count,
                                     CUstreamCaptureMode mode) {
  return traced(CALL(cuStreamBeginCaptureToGraph, handle, graph, after, edges, count, mode), [&] {
    CUstream stream = resolve(handle);
    const auto lock = lock_gpu();
    graph->mode = mode;
    stream->capture = graph;
  });
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus* status) {
  return traced(CALL(cuStreamIsCapturing, handle, status), [&] {
    CUstream stream = resolve(handle);
    const auto lock = lock_gpu();
    *status = stream->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  });
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph* graph) {
  return traced(CALL(cuStreamEndCapture, handle, graph), [&] {
    CUstream stream = resolve(handle);
    const auto lock = lock_gpu();
    std::unique_ptr<CUgraph_st> captured(std::exchange(stream->capture, nullptr));
    if (!captured) return CUDA_ERROR_ILLEGAL_STATE;
    if (captured->invalidated) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    *graph = captured.release();
    return CUDA_SUCCESS;
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* exec, CUgraph graph, unsigned long long flags) {
  wait_until_no_thread_needs_room();
  return traced(CALL(cuGraphInstantiateWithFlags, exec, graph, flags), [&] {
    *exec =
        new CUgraphExec_st{.id = new_graph_id(), .nodes = running_order(*graph), .flags = flags};
    announce_copies(*graph, **exec);
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return traced(CALL(cuGraphDestroy, graph), [&] { delete graph; });
}

CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream) {
  return launch_graph(CALL(cuGraphLaunch, graph, stream), stream, false);
}

CUresult cuGraphLaunch_ptsz(CUgraphExec graph, CUstream stream) {
  return launch_graph(CALL(cuGraphLaunch_ptsz, graph, stream), stream, true);
}
