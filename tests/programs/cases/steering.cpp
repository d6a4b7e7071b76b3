// Graphs and kernels that decide on the GPU what runs next, and when.
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

#include "programs/cases/cases.h"
#include "programs/cases/driver.h"
#include "programs/cases/loop_graph.h"
#include "programs/cases/steering_kernels.h"

namespace {

/// `loops HOW`: 5 launches of 20 rounds of 1 ms, in the ranges `launch 0` to `launch 4`. What tells
/// them apart is a wait (`waited`), a kernel between them (`spaced`), a first node (`led`) or
/// nothing (`queued`). With `windowed`, only launches 1 and 3 are in a window. It ends with no
/// wait.
void loops(const Arguments& arguments) {
  const std::string how = arguments.text(0);
  cudaStream_t stream = new_stream();
  launch_empty(stream);
  cudaGraphExec_t graph = loop_graph(stream, ns_per_ms, 20, 0, how == "led");
  for (int i = 0; i < 5; ++i) {
    if (how == "windowed") check(i % 2 == 1 ? cudaProfilerStart() : cudaProfilerStop());
    nvtxRangePushA(("launch " + std::to_string(i)).c_str());
    check(cudaGraphLaunch(graph, stream));
    nvtxRangePop();
    if (how == "spaced") launch_empty(stream);
    if (how == "waited" || how == "windowed") synchronize();
  }
}

/// `long_loops BEFORE AFTER`: that many launches before and after it waits for the test. Each runs
/// 10,000 kernels, and is waited for.
void long_loops(const Arguments& arguments) {
  cudaStream_t stream = new_stream();
  cudaGraphExec_t graph = loop_graph(stream, 0, 100, 99, false);
  for (int i = 0; i < arguments.number(0) + arguments.number(1); ++i) {
    if (i == arguments.number(0)) wait_for_test();
    check(cudaGraphLaunch(graph, stream));
    synchronize();
  }
}

/// 5 launches of a graph that keeps the GPU busy for 20 ms by launching itself.
void self_launching(const Arguments& /*arguments*/) {
  cudaStream_t stream = new_stream();
  int* count = new_count();
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launch_relaunch(stream, ns_per_ms, 20, count);
  check(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t exec = nullptr;
  check(cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagDeviceLaunch));
  check(cudaGraphDestroy(graph));
  DRIVER(cuGraphUpload, exec, stream);
  for (int i = 0; i < 5; ++i) check(cudaGraphLaunch(exec, stream));
  synchronize();
}

void launch_dependent(cudaStream_t stream, unsigned blocks, int64_t ns, bool early) {
  cudaLaunchAttribute attribute{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  attribute.val.programmaticStreamSerializationAllowed = early ? 1 : 0;
  const cudaLaunchConfig_t config{blocks, 1, 0, stream, &attribute, 1};
  void* argument = &ns;
  check(cudaLaunchKernelExC(&config, dependent_kernel(), &argument));
}

/// `dependents plain|early|graph`: 20 times, 2 ms in one block and then 0.1 ms in two. Unless
/// `plain`, the second starts early.
void dependents(const Arguments& arguments) {
  const std::string how = arguments.text(0);
  cudaStream_t stream = new_stream();
  const auto pairs = [&] {
    for (int i = 0; i < 20; ++i) {
      launch_dependent(stream, 1, 2 * ns_per_ms, false);
      launch_dependent(stream, 2, ns_per_ms / 10, how != "plain");
    }
  };
  how == "graph" ? check(cudaGraphLaunch(capture(stream, pairs), stream)) : pairs();
  synchronize();
}

/// One executable graph runs 10 times as captured in `prefill`, 30 times as captured in `decode`,
/// and 5 times as captured in no range. Their grids are 1, 2 and 3. Nothing is waited for between.
void updated_graph(const Arguments& /*arguments*/) {
  cudaStream_t stream = new_stream();
  cudaGraphExec_t exec = nullptr;
  const auto run = [&](const char* range, unsigned blocks, int launches) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    if (range != nullptr) nvtxRangePushA(range);
    launch_empty(stream, blocks);
    launch_wait(ns_per_ms, stream);
    if (range != nullptr) nvtxRangePop();
    check(cudaStreamEndCapture(stream, &graph));
    cudaGraphExecUpdateResultInfo result{};
    check(exec == nullptr ? cudaGraphInstantiate(&exec, graph, 0)
                          : cudaGraphExecUpdate(exec, graph, &result));
    check(cudaGraphDestroy(graph));
    for (int i = 0; i < launches; ++i) check(cudaGraphLaunch(exec, stream));
  };
  run("prefill", 1, 10);
  run("decode", 2, 30);
  run(nullptr, 3, 5);
  synchronize();
}

const Cases cases{
    {"loops", loops},
    {"long_loops", long_loops},
    {"self_launching", self_launching},
    {"dependents", dependents},
    {"updated_graph", updated_graph},
};

}  // namespace
