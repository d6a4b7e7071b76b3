// A joiner that a test feeds with calls and records at times of its choosing.
#pragma once

#include <gmock/gmock.h>

#include "capture/collector/join/joiner.h"

namespace gpuprofile::capture {

class ScriptedCalls : public testing::Test {
 protected:
  static constexpr int64_t thread = 42;
  static constexpr int64_t second_ns = 1'000'000'000;
  static constexpr cupti::DriverFunction launch_kernel{"cuLaunchKernel",
                                                       cupti::CallKind::kernel_launch};

  void enter(uint32_t call, int64_t time_ns) {
    joiner.add(thread, {time_ns, CallEntered{.request = {&launch_kernel}, .correlation = call}});
  }
  void leave(uint32_t call, int64_t time_ns) { joiner.add(thread, {time_ns, CallLeft{call}}); }
  static cupti::Activity record_of(uint32_t call, int64_t start_ns = 0, int64_t end_ns = 0) {
    return {.correlation = call, .start_ns = start_ns, .end_ns = end_ns, .name = "saxpy"};
  }
  void deliver(cupti::Activity record) { joiner.add(record); }

  std::vector<Launch> launches;
  int missing = 0;
  RangeTracker ranges;
  NcclCalls nccl{[](const Communicator& /*member*/) {}};
  Joiner joiner{ranges,
                nccl,
                {.launch = [this](Launch&& launch) { launches.push_back(std::move(launch)); },
                 .missing = [this](const Request& /*call*/) { ++missing; },
                 .stack_of = [](auto&&... /*event*/) { return nullptr; }}};
};

}  // namespace gpuprofile::capture
