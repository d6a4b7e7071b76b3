#include "programs/cases/loop_graph.h"

#include <nvtx3/nvToolsExt.h>

#include "programs/cases/driver.h"
#include "programs/cases/steering_kernels.h"

int* new_count() {
  int* count = device_array<int>(1);
  check(cudaMemset(count, 0, sizeof *count));
  synchronize();
  return count;
}

cudaGraphExec_t loop_graph(cudaStream_t stream, int64_t ns, int rounds, int empties, bool led) {
  int* count = new_count();
  CUcontext context = nullptr;
  DRIVER(cuCtxGetCurrent, &context);
  CUgraph graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  if (led) launch_empty(stream, 7);
  check(cudaStreamEndCapture(stream, &graph));
  CUgraphNode leader = nullptr;
  size_t leaders = led ? 1 : 0;
  if (led) DRIVER(cuGraphGetNodes, graph, &leader, &leaders);

  CUgraphNodeParams loop{.type = CU_GRAPH_NODE_TYPE_CONDITIONAL};
  DRIVER(cuGraphConditionalHandleCreate, &loop.conditional.handle, graph, context, 1,
         CU_GRAPH_COND_ASSIGN_DEFAULT);
  loop.conditional.type = CU_GRAPH_COND_TYPE_WHILE;
  loop.conditional.size = 1;
  loop.conditional.ctx = context;
  CUgraphNode node = nullptr;
  DRIVER(cuGraphAddNode_v2, &node, graph, led ? &leader : nullptr, nullptr, leaders, &loop);
  CUgraph body = loop.conditional.phGraph_out[0];
  DRIVER(cuStreamBeginCaptureToGraph, stream, body, nullptr, nullptr, 0,
         CU_STREAM_CAPTURE_MODE_GLOBAL);
  nvtxRangePushA("body");
  launch_many(empties, stream);
  launch_loop_body(stream, ns, rounds, count, loop.conditional.handle);
  nvtxRangePop();
  check(cudaStreamEndCapture(stream, &body));

  cudaGraphExec_t exec = nullptr;
  check(cudaGraphInstantiate(&exec, graph, 0));
  check(cudaGraphDestroy(graph));
  return exec;
}
