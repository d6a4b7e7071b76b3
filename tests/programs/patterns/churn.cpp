#include <atomic>
#include <chrono>

#include "programs/patterns/patterns.h"
#include "programs/support.h"

namespace {

/// One thread's work, and what it should add up to.
struct Worker {
  cudaStream_t stream = new_stream();
  int64_t* sum = device_array<int64_t>(1);
  int64_t* seen = pinned_array<int64_t>(1);
  int64_t expected = 0;
  int64_t kernels = 0;

  cudaGraph_t capture_adds(int64_t nodes, int64_t amount) const {
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    for (int64_t node = 0; node < nodes; ++node) launch_add(sum, amount, stream);
    check(cudaStreamEndCapture(stream, &graph));
    return graph;
  }

  void expect(int64_t launches, int64_t amount) {
    kernels += launches;
    expected += launches * amount;
  }

  /// The update changes what the graph adds, so a launch of the old one would show in the sum.
  void use_a_graph(int64_t round) {
    const int64_t nodes = 3 + round % 7;
    cudaGraphExec_t executable = nullptr;
    for (const int64_t amount : {round, 3 * round + 1}) {
      cudaGraph_t graph = capture_adds(nodes, amount);
      cudaGraphExecUpdateResultInfo info{};
      check(executable == nullptr ? cudaGraphInstantiate(&executable, graph, 0)
                                  : cudaGraphExecUpdate(executable, graph, &info));
      check(cudaGraphDestroy(graph));
      for (int launch = 0; launch < 2; ++launch) check(cudaGraphLaunch(executable, stream));
      expect(2 * nodes, amount);
    }
    check(cudaGraphExecDestroy(executable));
  }

  bool run_round(int64_t round, bool with_graph) {
    for (int launch = 0; launch < 20; ++launch) launch_add(sum, round, stream);
    expect(20, round);
    if (with_graph) use_a_graph(round);
    check(cudaMemcpyAsync(seen, sum, sizeof *sum, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    check(cudaGetLastError());
    return *seen == expected;
  }
};

}  // namespace

void churn(double seconds) {
  std::vector<Worker> workers(16);
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  std::atomic<int64_t> kernels = 0;
  std::atomic<int64_t> wrong = 0;
  on_threads(static_cast<int>(workers.size()), [&](int number) {
    Worker& worker = workers[number];
    check(cudaMemsetAsync(worker.sum, 0, sizeof *worker.sum, worker.stream));
    for (int64_t round = 1; round == 1 || std::chrono::steady_clock::now() < end; ++round)
      wrong += worker.run_round(round, number % 2 == 1) ? 0 : 1;
    kernels += worker.kernels;
  });
  std::printf("add %ld\nwrong %ld\n", kernels.load(), wrong.load());
}
