#include "capture/program/new_graphs.h"

#include <gtest/gtest.h>

#include <array>

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;

class RestingWindow : public testing::Test {
 protected:
  RestingWindow() {
    window_.set_started(true);
    window_.set_available(true);
    window_.set_resting(true);
    window_.wind_down(INT64_MAX);
  }

  bool launch(size_t graph) { return new_graphs_.wants_work(&graphs_.at(graph)); }

  /// As the collector does, if CUPTI can be stopped at once.
  void pass(Duration time) {
    new_graphs_.tick(time);
    window_.wind_down(INT64_MAX);
    new_graphs_.tick(0s);
  }

  std::array<char, 100> graphs_{};
  bool recording_ = false;
  TraceSettings settings_;
  Window window_{settings_, [this](const cupti::Recording& now) { recording_ = now.kernels; }};
  NewGraphs new_graphs_{window_, 0.1};
};

TEST_F(RestingWindow, IsInterruptedForTheFirstLaunchOfEachGraph) {
  ASSERT_FALSE(recording_);
  EXPECT_TRUE(launch(0));
  EXPECT_TRUE(recording_);
  pass(20ms);
  EXPECT_FALSE(launch(0));
  EXPECT_FALSE(recording_);
  EXPECT_TRUE(launch(1));
}

TEST_F(RestingWindow, IsNotInterruptedForAGraphThatASampleHasSeen) {
  window_.set_resting(false);
  EXPECT_TRUE(launch(0));
  window_.set_resting(true);
  EXPECT_FALSE(launch(0));
}

TEST_F(RestingWindow, IsInterruptedOnlyForSoLongAndThenAgainAfterAWhile) {
  pass(1h);
  size_t graph = 0;
  // Each costs 0.9 s of the 5.
  for (; launch(graph); ++graph) pass(1s);
  EXPECT_EQ(graph, 6);
  pass(3s);
  EXPECT_FALSE(launch(graph));
  pass(2s);
  EXPECT_TRUE(launch(graph));
}

TEST_F(RestingWindow, ChargesForTheTimeUntilCuptiHasStopped) {
  EXPECT_TRUE(launch(0));
  new_graphs_.tick(20ms);
  new_graphs_.tick(6s);
  EXPECT_FALSE(launch(1));
}

}  // namespace
}  // namespace gpuprofile::capture
