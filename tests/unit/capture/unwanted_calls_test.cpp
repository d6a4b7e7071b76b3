#include "capture/collector/join/unwanted_calls.h"

#include <gtest/gtest.h>

namespace gpuprofile::capture {
namespace {

TEST(UnwantedCalls, ARunThatOutlastsTheRangeOfIdsStillHasItsLatestCalls) {
  constexpr uint32_t stride = 1U << 28U;
  UnwantedCalls calls;
  calls.add(1);
  for (uint32_t round = 1; round < 40; ++round) {
    const uint32_t latest = (round * stride) + 1;
    calls.add(latest);
    EXPECT_TRUE(calls.contains(latest - 1000)) << round;
    EXPECT_FALSE(calls.contains(latest + 1)) << round;
  }
}

}  // namespace
}  // namespace gpuprofile::capture
