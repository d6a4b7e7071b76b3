// hot_lines [ROUNDS [graph]]: runs each kernel that often, and prints a checksum of their results.
#include <cstdint>
#include <numeric>
#include <string>

#include "programs/hot_lines/hot_lines.h"
#include "programs/support.h"

int main(int argc, char** argv) {
  const int rounds = argc > 1 ? std::stoi(argv[1]) : 3;
  auto* in = device_array<float>(hot_lines_floats);
  auto* out = device_array<float>(hot_lines_floats);
  cudaStream_t stream = new_stream();
  launch_scramble(stream, in);
  const auto round = [&] { launch_hot_lines(stream, in, out); };
  cudaGraphExec_t graph = argc > 2 ? capture(stream, round) : nullptr;
  for (int i = 0; i < rounds; ++i) {
    if (graph != nullptr) {
      check(cudaGraphLaunch(graph, stream));
    } else {
      round();
    }
  }
  synchronize();
  std::vector<uint32_t> results(1U << 20U);
  check(cudaMemcpy(results.data(), out, results.size() * sizeof(uint32_t), cudaMemcpyDeviceToHost));
  std::printf("%u\n", std::accumulate(results.begin(), results.end(), 0U));
}
