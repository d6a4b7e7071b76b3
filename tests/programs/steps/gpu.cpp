// Steps that use the GPU.
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <new>

#include "programs/cases/loop_graph.h"
#include "programs/steps/steps.h"

namespace {

/// A kernel that hangs ends by itself after this long, so that no GPU is left stuck.
constexpr int64_t longest_hang_ns = 25'000'000'000;

unsigned grid = 1;
int64_t stream_number = 0;
cudaGraphExec_t graph = nullptr;
char* allocated = nullptr;

cudaStream_t stream() {
  static std::map<int64_t, cudaStream_t> streams;
  cudaStream_t& chosen = streams[stream_number];
  if (chosen == nullptr) chosen = new_stream();
  return chosen;
}

int* flag() {
  static int* const flag = new (pinned_array<int>(1)) int(0);
  return flag;
}

/// Allocating is not allowed during a capture, so the flag is made first.
void begin_capture(const Value& /*value*/) {
  flag();
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal));
}

void end_capture(const Value& /*value*/) {
  cudaGraph_t captured = nullptr;
  check(cudaStreamEndCapture(stream(), &captured));
  check(cudaGraphInstantiate(&graph, captured, 0));
  check(cudaGraphDestroy(captured));
}

void replay(const Value& times) {
  for (int64_t i = 0; i < times.number(); ++i) check(cudaGraphLaunch(graph, stream()));
}

/// Until the test answers, launches that many kernels a round, or replays the graph if there is
/// one. Then prints how many launches it made.
void keep_busy(const Value& batch) {
  int64_t launches = 0;
  for (; !test_has_answered(); launches += batch.number()) {
    graph != nullptr ? replay(batch) : launch_many(batch.number(), stream(), grid);
    synchronize();
    usleep(1000);
  }
  std::printf("launches %ld\n", launches);
}

/// For ever, launches that many kernels and waits for them, and then prints how many it has so far.
void launch_for_ever(const Value& batch) {
  for (int64_t waited_for = batch.number();; waited_for += batch.number()) {
    launch_many(batch.number(), stream(), grid);
    synchronize();
    if (waited_for == batch.number()) std::puts("ready");
    std::printf("waited %ld\n", waited_for);
  }
}

void launch_in_new_ranges(const Value& count) {
  static int64_t made = 0;
  for (int64_t i = 0; i < count.number(); ++i) {
    nvtxRangePushA((std::string(200, 'r') + std::to_string(++made)).c_str());
    launch_empty(stream());
    nvtxRangePop();
  }
}

void poll_stream(const Value& /*value*/) {
  int64_t polls = 1;
  for (; cudaStreamQuery(stream()) == cudaErrorNotReady; ++polls) usleep(10);
  std::printf("polls %ld\n", polls);
}

void allocate(const Value& bytes) {
  void* start = nullptr;
  std::printf("allocated %d\n", cudaMalloc(&start, bytes.number()) == cudaSuccess);
  cudaGetLastError();
  if (start != nullptr) allocated = static_cast<char*>(start);
}

void copy_to_host(const Value& bytes) {
  std::vector<char> host(bytes.number());
  check(cudaMemcpy(host.data(), allocated, host.size(), cudaMemcpyDeviceToHost));
}

void launch_too_large_blocks(const Value& count) {
  for (int64_t i = 0; i < count.number(); ++i) launch_empty(stream(), grid, 4096);
  std::printf("refused %d\n", cudaGetLastError() != cudaSuccess);
}

/// Writes that many bytes on the host, changes them on the GPU, and reads them back.
void use_managed_memory(const Value& bytes) {
  void* start = nullptr;
  check(cudaMallocManaged(&start, bytes.number(), cudaMemAttachGlobal));
  char* memory = static_cast<char*>(start);
  std::fill_n(memory, bytes.number(), 1);
  launch_touch(memory, bytes.number());
  synchronize();
  std::printf("changed %ld\n", std::count(memory, memory + bytes.number(), 2));
}

/// Half a second from now, another thread launches in a stream of its own, and then releases.
/// If there is a graph, it launches that as well.
void launch_beside(const Value& /*value*/) {
  std::thread([own = new_stream(), released = flag(), replayed = graph] {
    usleep(500'000);
    launch_wait(1000, own);
    if (replayed != nullptr) check(cudaGraphLaunch(replayed, own));
    check(cudaStreamSynchronize(own));
    std::atomic_ref(*released).store(1);
  }).detach();
}

/// Makes a graph of two slow kernels, disables the first, and then updates it from its source.
void disable_first_node(const Value& ms) {
  cudaGraph_t source = nullptr;
  begin_capture(ms);
  for (int i = 0; i < 2; ++i) launch_wait(ms.ms_as_ns(), stream());
  check(cudaStreamEndCapture(stream(), &source));
  check(cudaGraphInstantiate(&graph, source, 0));
  std::array<cudaGraphNode_t, 2> nodes{};
  size_t count = nodes.size();
  check(cudaGraphGetNodes(source, nodes.data(), &count));
  check(cudaGraphNodeSetEnabled(graph, nodes.front(), 0));
  cudaGraphExecUpdateResultInfo info{};
  check(cudaGraphExecUpdate(graph, source, &info));
  check(cudaGraphDestroy(source));
}

const Steps gpu_steps{
    {"grid", [](const Value& blocks) { grid = blocks.number(); }},
    {"device",
     [](const Value& number) { check(cudaSetDevice(static_cast<int>(number.number()))); }},
    {"disable", disable_first_node},
    {"stream", [](const Value& number) { stream_number = number.number(); }},
    {"launch", [](const Value& count) { launch_many(count.number(), stream(), grid); }},
    {"busy", keep_busy},
    {"for_ever", launch_for_ever},
    {"slow", [](const Value& ms) { launch_wait(ms.ms_as_ns(), stream()); }},
    {"hang", [](const Value&) { launch_wait_for_flag(flag(), longest_hang_ns, stream()); }},
    // For the simulated GPU only.
    {"hang_for", [](const Value& ms) { launch_wait_for_flag(flag(), ms.ms_as_ns(), stream()); }},
    {"release", [](const Value&) { std::atomic_ref(*flag()).store(1); }},
    {"beside", launch_beside},
    {"rearm", [](const Value&) { std::atomic_ref(*flag()).store(0); }},
    {"fault", [](const Value&) { launch_fault(stream()); }},
    {"refused", launch_too_large_blocks},
    {"sync", [](const Value&) { synchronize(); }},
    {"sync_stream", [](const Value&) { check(cudaStreamSynchronize(stream())); }},
    {"sync_or_abort",
     [](const Value&) {
       if (cudaDeviceSynchronize() != cudaSuccess) std::abort();
     }},
    {"poll", poll_stream},
    {"capture", begin_capture},
    {"end_capture", end_capture},
    {"loop",
     [](const Value& rounds) {
       graph = loop_graph(stream(), 1000, static_cast<int>(rounds.number()), 0, /*led=*/true);
     }},
    {"replay", replay},
    {"alloc", allocate},
    {"free", [](const Value&) { check(cudaFree(allocated)); }},
    {"memset",
     [](const Value& bytes) { check(cudaMemsetAsync(allocated, 0, bytes.number(), stream())); }},
    {"to_host", copy_to_host},
    {"managed", use_managed_memory},
    {"push", [](const Value& name) { nvtxRangePushA(name.text.c_str()); }},
    {"pop", [](const Value&) { nvtxRangePop(); }},
    {"new_ranges", launch_in_new_ranges},
    {"start", [](const Value&) { check(cudaProfilerStart()); }},
    {"stop", [](const Value&) { check(cudaProfilerStop()); }},
    {"reset", [](const Value&) { check(cudaDeviceReset()); }},
};

}  // namespace
