// The simulated GPU's contexts and streams, and the passing of time on them.
//
// It has no thread: whoever looks at it first brings it up to the present. One mutex guards all of
// it, and is never held while a profiler is called.
#pragma once

#include <cuda.h>

#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "fake_cuda/driver/work.h"

struct CUctx_st {
  CUdevice device = 0;
  /// A primary context keeps its address over a reset, and gets a new id. 0 while destroyed.
  std::atomic<uint32_t> id = 0;
  CUstream legacy_stream = nullptr;
  /// A fault, which every later call in this context returns.
  std::atomic<CUresult> error = CUDA_SUCCESS;
  /// Set by CUPTI: which kinds of record its kernels get, and whether they are rerun.
  std::atomic<bool> traced_concurrently = true;
  std::atomic<bool> traced_serially = false;
  std::atomic<bool> replaying = false;
};

struct CUgraphNode_st {
  uint64_t id = 0;
};

struct CUgraph_st {
  uint32_t id = 0;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  bool invalidated = false;
  std::vector<fake_cuda::Task> nodes;
  /// Each node's successor, once the edges have been edited. Until then it is the next in `nodes`.
  std::map<size_t, size_t> edges;
};

struct CUevent_st {
  bool timed = false;
  /// What was last on the stream, or on each stream, when the event was recorded.
  std::vector<std::shared_ptr<const fake_cuda::Work>> work;
};

struct CUgraphExec_st {
  uint32_t id = 0;
  std::vector<fake_cuda::Task> nodes;
  cuuint64_t flags = 0;
  bool skips_first = false;
  std::deque<CUgraphNode_st> handles;
  /// CUPTI had been started by the time that it was instantiated.
  bool is_instrumented = false;
};

struct CUstream_st {
  CUcontext context = nullptr;
  uint32_t id = 0;
  /// Takes turns with the legacy stream.
  bool blocking = true;
  std::deque<std::shared_ptr<fake_cuda::Work>> queue;
  int64_t last_start_ns = 0;
  bool ends_in_marker = true;
  /// What its next work must wait for.
  std::vector<std::shared_ptr<const fake_cuda::Work>> joined;
  int64_t free_at_ns = 0;
  /// While set, tasks go here and do not run.
  CUgraph capture = nullptr;
};

namespace fake_cuda {

int64_t now_ns();
[[nodiscard]] std::unique_lock<std::mutex> lock_gpu();

/// The top of the calling thread's stack of contexts, or null.
CUcontext current_context();

CUstream create_stream(CUcontext context, bool blocking);
/// The stream that a handle means in the current context.
CUstream resolve(CUstream handle, bool per_thread_default = false);

/// Queues a task, or adds it to the stream's capture. Blocks while the stream's queue is full.
std::shared_ptr<const Work> submit(const Task& task, CUstream stream, uint32_t correlation,
                                   uint32_t graph = 0, uint32_t node = 0);

/// What creating or destroying an event or an executable graph does first, as on an H200.
void wait_until_no_thread_needs_room();

/// Takes as long as on an H200: 1.3 us in a stream, and 1.2 us more after other work.
Task timed_event(CUevent event);

/// Tells CUPTI of a graph's new node.
void announce_node(uint32_t graph, uint32_t node);
/// Tells CUPTI of the nodes that instantiating has copied.
void announce_copies(const CUgraph_st& original, CUgraphExec_st& graph);

/// An id that no other graph has.
uint32_t new_graph_id();
/// Tells CUPTI of a new context, which gets its id.
void start_context(CUcontext context, CUdevice device);
/// Has the pool for allocations inside graphs hold at least this much.
void reserve_graph_memory(size_t bytes);

/// Brings every stream up to the present.
void advance();
/// Blocks until `done`, which is called with the mutex held.
void wait_until(const std::function<bool()>& done);
void wait_until_idle(CUcontext context);
/// The last work of each of the context's busy streams.
std::vector<std::shared_ptr<const Work>> latest_work(CUcontext context);

/// How many kernels have faulted so far.
int fault_count();

/// Invalidates the open captures that `affected` picks. True if there was one.
bool invalidate_captures(const std::function<bool(const CUstream_st&)>& affected);

}  // namespace fake_cuda
