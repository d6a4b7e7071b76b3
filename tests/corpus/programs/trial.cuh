// As trial.py, for the programs in plain CUDA.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>

class Trial {
 public:
  Trial(int count, char** words) {
    const auto has = [&](std::string_view flag) { return std::count(words, words + count, flag); };
    mended = has("--mended") != 0;
    if (has("--turns") == 0) return;
    std::puts("ready");
    std::fflush(stdout);
    std::getchar();
  }

  template <class Step>
  void run(int steps, Step step) const {
    constexpr int warm_up = 3;
    for (int number = 0; number < warm_up; ++number) step(number);
    wait();
    const auto began = std::chrono::steady_clock::now();
    for (int number = warm_up; number < steps; ++number) step(number);
    wait();
    const std::chrono::nanoseconds took = std::chrono::steady_clock::now() - began;
    std::printf("{\"steps\": %d, \"step_ns\": %ld}\n", steps, took.count() / (steps - warm_up));
  }

  bool mended = false;

 private:
  static void wait() {
    if (cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess) return;
    std::fputs("a CUDA call failed\n", stderr);
    std::exit(1);
  }
};
