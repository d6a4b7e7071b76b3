#include "capture/collector/join/early_starts.h"

#include <gtest/gtest.h>

namespace gpuprofile::capture {
namespace {

class EarlyKernels : public testing::Test {
 protected:
  OptionalInt charged(cupti::Activity kernel) {
    starts_.trim(kernel);
    return kernel.gpu_ns();
  }

 private:
  EarlyStarts starts_;
};

TEST_F(EarlyKernels, EachOfAChainBeginsWhereTheOneBeforeEnds) {
  EXPECT_EQ(charged({.correlation = 1, .start_ns = 100, .end_ns = 1100}), 1000);
  EXPECT_EQ(charged({.correlation = 2, .start_ns = 101, .end_ns = 1110}), 10);
  EXPECT_EQ(charged({.correlation = 3, .start_ns = 102, .end_ns = 1140}), 30);
}

TEST_F(EarlyKernels, OneThatEndsFirstKeepsItsTimeAndHidesNothingFromTheNext) {
  EXPECT_EQ(charged({.correlation = 1, .start_ns = 100, .end_ns = 1100}), 1000);
  EXPECT_EQ(charged({.correlation = 2, .start_ns = 110, .end_ns = 160}), 50);
  EXPECT_EQ(charged({.correlation = 3, .start_ns = 120, .end_ns = 1120}), 20);
}

TEST_F(EarlyKernels, BranchesOfAGraphOverlap) {
  EXPECT_EQ(charged({.correlation = 1, .start_ns = 100, .end_ns = 600, .stream = 13, .graph = 2}),
            500);
  EXPECT_EQ(charged({.correlation = 1, .start_ns = 101, .end_ns = 601, .stream = 23, .graph = 2}),
            500);
}

TEST_F(EarlyKernels, SoDoTwoGraphsWhoseBranchesShareAStream) {
  EXPECT_EQ(charged({.correlation = 1, .start_ns = 100, .end_ns = 600, .stream = 23, .graph = 2}),
            500);
  EXPECT_EQ(charged({.correlation = 2, .start_ns = 200, .end_ns = 700, .stream = 23, .graph = 4}),
            500);
}

}  // namespace
}  // namespace gpuprofile::capture
