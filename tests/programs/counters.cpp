// Programs that careless counting miscounts, breaks or hangs. Usage: counters CASE, or counters
// cost LAUNCHES
#include <atomic>
#include <chrono>
#include <cinttypes>
#include <csignal>
#include <map>
#include <string>

#include "programs/counters_kernels.h"
#include "programs/support.h"

namespace {

using namespace std::chrono_literals;

constexpr size_t array_length = 1U << 20U;
constexpr size_t array_bytes = array_length * sizeof(int);
constexpr int64_t give_up_ns = 8'000'000'000;
constexpr int64_t warm_up_launches = 2;

int* zeroes() {
  int* numbers = device_array<int>(array_length);
  check(cudaMemset(numbers, 0, array_bytes));
  return numbers;
}

void print_first(const int* numbers) {
  int first = 0;
  check(cudaMemcpy(&first, numbers, sizeof first, cudaMemcpyDeviceToHost));
  std::printf("added %d times\n", first);
}

void shapes() {
  int* numbers = zeroes();
  launch_add_one(numbers, 15, 1);
  launch_add_one(numbers, 1000, 256);
  launch_add_one(numbers, 7, 33);
  synchronize();
}

/// Memsets and copies of this size are kernels of the driver's own.
void between_copies() {
  int* numbers = zeroes();
  int* other = zeroes();
  for (int blocks = 1; blocks <= 4; ++blocks) {
    launch_add_one(numbers, blocks, 1);
    check(cudaMemsetAsync(other, 1, array_bytes, nullptr));
    check(cudaMemcpyAsync(other, numbers, array_bytes, cudaMemcpyDeviceToDevice, nullptr));
  }
  print_first(other);
}

void mixed() {
  int* numbers = zeroes();
  for (int blocks = 1; blocks <= 3; ++blocks) {
    launch_add_one(numbers, blocks, 1);
    launch_empty();
    launch_allreduce();
  }
  synchronize();
}

void beside_graph() {
  cudaStream_t stream = new_stream();
  cudaStream_t outside = new_stream();
  launch_empty(stream, 1);
  cudaGraphExec_t graph = capture(stream, [&] {
    launch_empty(stream, 100);
    launch_empty(outside, 2);
    std::this_thread::sleep_for(500ms);
  });
  for (int blocks = 3; blocks <= 4; ++blocks) {
    launch_empty(stream, blocks);
    check(cudaGraphLaunch(graph, stream));
  }
  synchronize();
}

/// The first kernel ends only when the host has got past the next 20 launches.
void waits_for_host() {
  cudaStream_t waiting = new_stream();
  cudaStream_t other = new_stream();
  int* flag = pinned_array<int>(1);
  *flag = 0;
  launch_empty(other, 1);  // Loading a kernel may wait for the GPU, so have that done first.
  launch_wait_for_flag(flag, give_up_ns, waiting);
  launch_many(20, other, 2);
  std::atomic_ref(*flag).store(1);
  synchronize();
  launch_empty(other, 3);
}

/// For a GPU that can read any of the host's memory. Only the parameter's type gives it away.
void unregistered_flag() {
  static int flag = 0;
  launch_wait_for_flag(&flag, give_up_ns, nullptr);
  std::atomic_ref(flag).store(1);
  synchronize();
}

void names() {
  launch_namesakes();
  synchronize();
}

/// Adds 1 to the first number 3 times for each of the graph's 3 launches, with a memset and a copy
/// between its kernels.
void graph() {
  int* numbers = zeroes();
  int* other = zeroes();
  cudaStream_t stream = new_stream();
  synchronize();
  cudaGraphExec_t graph = capture(stream, [&] {
    launch_add_one(numbers, 1, 1, stream);
    check(cudaMemsetAsync(other, 1, array_bytes, stream));
    launch_add_one(numbers, 15, 1, stream);
    launch_add_one(numbers, 7, 33, stream);
    check(cudaMemcpyAsync(other, numbers, array_bytes, cudaMemcpyDeviceToDevice, stream));
  });
  for (int i = 0; i < 3; ++i) check(cudaGraphLaunch(graph, stream));
  synchronize();
  print_first(other);
}

/// Leaves the first number at 1, if its memset runs in its place.
void mixed_graph() {
  int* numbers = zeroes();
  cudaStream_t stream = new_stream();
  synchronize();
  cudaGraphExec_t graph = capture(stream, [&] {
    launch_add_one(numbers, 1, 1, stream);
    launch_empty(stream, 2);
    check(cudaMemsetAsync(numbers, 0, sizeof *numbers, stream));
    launch_add_one(numbers, 3, 1, stream);
  });
  check(cudaGraphLaunch(graph, stream));
  synchronize();
  print_first(numbers);
}

void updated_graph() {
  cudaStream_t stream = new_stream();
  cudaGraphExec_t graph = capture(stream, [&] { launch_empty(stream, 1); });
  check(cudaGraphLaunch(graph, stream));
  cudaGraph_t wider = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launch_empty(stream, 2);
  check(cudaStreamEndCapture(stream, &wider));
  cudaGraphExecUpdateResultInfo info{};
  check(cudaGraphExecUpdate(graph, wider, &info));
  check(cudaGraphDestroy(wider));
  check(cudaGraphLaunch(graph, stream));
  synchronize();
}

void graph_waits_for_host() {
  cudaStream_t stream = new_stream();
  int* flag = pinned_array<int>(1);
  *flag = 0;
  cudaGraphExec_t graph = capture(stream, [&] {
    launch_empty(stream, 1);
    launch_wait_for_flag(flag, give_up_ns, stream);
  });
  check(cudaGraphLaunch(graph, stream));
  std::atomic_ref(*flag).store(1);
  synchronize();
}

/// A shape that comes twice, and then 50 steps of two shapes that alternate.
void steps() {
  int* numbers = zeroes();
  launch_many(2, nullptr, 9);
  for (int step = 0; step < 50; ++step) {
    launch_add_one(numbers, 2, 1);
    launch_add_one(numbers, 3, 1);
  }
  print_first(numbers);
}

/// Three shapes in a rhythm that an even number of passes keeps in step with.
void rhythm() {
  int* numbers = zeroes();
  for (int step = 0; step < 30; ++step) {
    for (const int blocks : {1, 2, 1, 3}) {
      launch_add_one(numbers, blocks, 1);
      launch_allreduce();
    }
  }
  synchronize();
}

/// Three shapes, each of which has its 30 launches and never comes back.
void phases() {
  for (int blocks = 1; blocks <= 3; ++blocks) launch_many(30, nullptr, blocks);
  synchronize();
}

/// For 2 s, a heavy kernel that never has the same shape twice, and a light one that always has.
void growing() {
  int* numbers = device_array<int>(array_length * 8);
  for (int round = 0; round < 1800; ++round) {
    launch_add_one(numbers, 20'000 + round, 256);
    launch_empty();
    synchronize();
    std::this_thread::sleep_for(1ms);
  }
}

/// Three kernels for at least 2 s, of which the heaviest is launched last.
void heavy_and_light() {
  int* numbers = zeroes();
  for (int round = 0; round < 1000; ++round) {
    launch_empty();
    for (int i = 0; i < 4; ++i) launch_add_one(numbers, 1000, 256);
    launch_wait(2'000'000);
    synchronize();
  }
}

/// Reads 16 GiB of the GPU's memory and writes as much, which is far more than its caches hold.
void known_copy() {
  constexpr size_t bytes = size_t{1} << 30U;
  char* from = device_array(bytes);
  char* to = device_array(bytes);
  for (int i = 0; i < 16; ++i)
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, nullptr));
  synchronize();
  std::this_thread::sleep_for(100ms);
}

/// For the benchmark: prints what a launch of a 12 us kernel costs, once the profiler has started.
void cost(int64_t launches) {
  const auto launch = [](int64_t count) {
    for (int64_t i = 0; i < count; ++i) launch_wait(12'000);
    synchronize();
  };
  launch(warm_up_launches);
  const auto began = std::chrono::steady_clock::now();
  launch(launches);
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - began;
  std::printf("{\"ms_per_launch\":%g,\"kernels\":%" PRId64 "}\n",
              took.count() / static_cast<double>(launches), launches + warm_up_launches);
}

void reset() {
  launch_empty(nullptr, 1);
  check(cudaDeviceReset());
  launch_empty(nullptr, 2);
}

void killed_while_idle() {
  launch_empty(nullptr, 5);
  std::this_thread::sleep_for(2s);
  std::raise(SIGKILL);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> cases{
      {"shapes", shapes},
      {"between_copies", between_copies},
      {"mixed", mixed},
      {"beside_graph", beside_graph},
      {"waits_for_host", waits_for_host},
      {"unregistered_flag", unregistered_flag},
      {"names", names},
      {"graph", graph},
      {"mixed_graph", mixed_graph},
      {"updated_graph", updated_graph},
      {"graph_waits_for_host", graph_waits_for_host},
      {"steps", steps},
      {"rhythm", rhythm},
      {"phases", phases},
      {"growing", growing},
      {"heavy_and_light", heavy_and_light},
      {"known_copy", known_copy},
      {"reset", reset},
      {"killed_while_idle", killed_while_idle},
  };
  if (argc == 3 && std::string(argv[1]) == "cost") {
    cost(std::stoll(argv[2]));
  } else if (argc == 2 && cases.contains(argv[1])) {
    cases.at(argv[1])();
  } else {
    return 2;
  }
  check(cudaGetLastError());
}
