// patterns NAME SECONDS: work that is hard to estimate from a sample, for about that long. The same
// arguments always give the same launches. It prints how many of each kernel it launched, for how
// long they were told to spin, and how many bytes it copied.
#include <unistd.h>

#include <array>
#include <map>
#include <random>
#include <string>

#include "programs/patterns/patterns.h"
#include "programs/support.h"

namespace {

constexpr int64_t us = 1000;
constexpr int64_t ms = 1000 * us;

std::map<std::string, int64_t> truth;
/// How long the launches and sleeps so far should have taken, and when to stop.
int64_t planned_ns = 0;
int64_t length_ns = 0;

void count(const std::string& kernel, int64_t launches, int64_t ns) {
  truth[kernel] += launches;
  truth[kernel + "_spun"] += launches * ns;
  planned_ns += launches * ns;
}

void waits(int64_t launches, int64_t ns, cudaStream_t stream = nullptr) {
  for (int64_t i = 0; i < launches; ++i) launch_wait(ns, stream);
  count("wait_ns", launches, ns);
}

void solves(int64_t launches, int64_t ns, cudaStream_t stream = nullptr) {
  for (int64_t i = 0; i < launches; ++i) launch_solve(ns, stream);
  count("solve", launches, ns);
}

void rest(int64_t ns) {
  usleep(ns / us);
  planned_ns += ns;
}

int64_t between(int64_t least, int64_t most) {
  static std::mt19937_64 generator(1);
  return least + static_cast<int64_t>(generator() % static_cast<uint64_t>(most - least + 1));
}

/// Waits for the GPU after each step, until that share of the run is over.
void repeat(const auto& step, double until = 1) {
  while (static_cast<double>(planned_ns) < until * static_cast<double>(length_ns)) {
    step();
    synchronize();
  }
}

void steady() {
  repeat([] {
    waits(40, 10 * us);
    for (int i = 0; i < 10; ++i) solves(1, (i % 2 == 0 ? 40 : 120) * us);
  });
}

void bursty() {
  cudaStream_t stream = new_stream();
  repeat([&] {
    rest(between(10, 200) * ms);
    waits(between(100, 3000), 20 * us, stream);
    solves(between(1, 20), ms, stream);
  });
}

/// One kernel with one grid, on problems of different sizes.
void phases() {
  constexpr std::array sizes{10 * us, 400 * us, 25 * us, 2 * ms, 100 * us};
  for (size_t phase = 0; phase < sizes.size(); ++phase) {
    const auto step = [&] {
      waits(std::min<int64_t>(50, 20 * ms / sizes.at(phase)), sizes.at(phase));
      if (phase == 2) solves(4, 300 * us);
    };
    repeat(step, static_cast<double>(phase + 1) / sizes.size());
  }
}

void rare() {
  repeat([] {
    waits(between(4000, 12000), 10 * us);
    solves(1, between(100, 500) * ms);
  });
}

/// The long launches are of the same kernel as the short ones, so nothing shows them coming.
void outliers() {
  repeat([] {
    waits(between(2000, 6000), 10 * us);
    waits(1, 100 * ms);
  });
}

void graphs() {
  cudaStream_t stream = new_stream();
  for (const int64_t solve_nodes : {2, 20}) {
    cudaGraphExec_t graph = capture(stream, [&] {
      for (int i = 0; i < 60; ++i) launch_wait(10 * us, stream);
      for (int i = 0; i < solve_nodes; ++i) launch_solve(60 * us, stream);
    });
    const auto step = [&] {
      check(cudaGraphLaunch(graph, stream));
      count("wait_ns", 60, 10 * us);
      count("solve", solve_nodes, 60 * us);
    };
    repeat(step, solve_nodes == 2 ? 0.5 : 1);
    check(cudaGraphExecDestroy(graph));
  }
}

/// Two streams run at once, and then one after the other.
void streams() {
  const std::array pair{new_stream(), new_stream()};
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  repeat([&] {
    for (cudaStream_t stream : pair) waits(10, 500 * us, stream);
    check(cudaEventRecord(event, pair[0]));
    check(cudaStreamWaitEvent(pair[1], event));
    solves(10, 500 * us, pair[1]);
    truth["hidden"] += 5 * ms;
    rest(15 * ms);
    planned_ns -= 15 * ms;
  });
}

/// The data is uploaded once, and then a few bytes in each step.
void copies() {
  constexpr size_t data_bytes = 64 << 20;
  char* host = pinned_array(data_bytes);
  char* device = device_array(data_bytes);
  const auto upload = [&](size_t bytes) {
    check(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, nullptr));
    truth["bytes"] += static_cast<int64_t>(bytes);
  };
  for (int i = 0; i < 4; ++i) upload(data_bytes);
  repeat([&] {
    upload(between(1, 8000));
    waits(10, 50 * us);
  });
}

/// Another stream is being captured all the while.
void beside() {
  const std::array pair{new_stream(), new_stream()};
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(pair[1], cudaStreamCaptureModeRelaxed));
  while (planned_ns < length_ns) {
    waits(100, 50 * us, pair[0]);
    launch_solve(ms, pair[1]);
  }
  check(cudaStreamEndCapture(pair[1], &graph));
  synchronize();
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> patterns{
      {"steady", steady},     {"bursty", bursty},
      {"phases", phases},     {"rare", rare},
      {"outliers", outliers}, {"graphs", graphs},
      {"streams", streams},   {"copies", copies},
      {"beside", beside},     {"churn", [] { churn(static_cast<double>(length_ns) / 1e9); }}};
  if (argc != 3 || !patterns.contains(argv[1])) {
    std::fputs("usage: patterns NAME SECONDS\n", stderr);
    for (const auto& [name, run] : patterns) std::fprintf(stderr, "  %s\n", name.c_str());
    return 2;
  }
  length_ns = static_cast<int64_t>(std::strtod(argv[2], nullptr) * 1e9);
  patterns.at(argv[1])();
  for (const auto& [name, number] : truth) std::printf("%s %ld\n", name.c_str(), number);
}
