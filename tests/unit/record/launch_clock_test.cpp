#include "record/launch_clock.h"

#include <gtest/gtest.h>

#include <thread>

namespace gpuprofile {
namespace {

/// Two ticks a nanosecond, on a clock that is far ahead of this machine's.
class TunedClock : public testing::Test {
 protected:
  static constexpr int64_t step_ns = 20'000'000;

  void SetUp() override {
    for (int i = 0; i < 3; ++i) advance(2 * step_ns, step_ns);
  }
  void advance(uint64_t ticks, int64_t ns) {
    now = {now.ticks + ticks, now.ns + ns};
    clock.tune(now);
  }
  bool is_monotonic_clock_at(uint64_t ticks) const {
    const int64_t before_ns = monotonic_ns();
    const int64_t ns = clock.at(ticks);
    return before_ns <= ns && ns <= monotonic_ns();
  }

  LaunchClock clock;
  LaunchClock::Reading now{.ticks = 1'000'000, .ns = INT64_MAX / 2};
};

TEST_F(TunedClock, CarriesTheLastReadingForward) {
  EXPECT_EQ(clock.at(now.ticks), now.ns);
  EXPECT_EQ(clock.at(now.ticks + 50'000'000), now.ns + 25'000'000);
}

TEST_F(TunedClock, DoesNotReachBackOrFar) {
  EXPECT_TRUE(is_monotonic_clock_at(now.ticks - 1));
  EXPECT_TRUE(is_monotonic_clock_at(now.ticks + 1'000'000'000));
}

TEST_F(TunedClock, WaitsForASteadyRateAfterASuspend) {
  advance(1000 * step_ns, step_ns);
  EXPECT_TRUE(is_monotonic_clock_at(now.ticks));
  advance(2 * step_ns, step_ns);
  EXPECT_TRUE(is_monotonic_clock_at(now.ticks));
  advance(2 * step_ns, step_ns);
  EXPECT_EQ(clock.at(now.ticks + 2), now.ns + 1);
}

TEST(LaunchClock, KeepsThisMachinesTime) {
  constexpr int64_t slack_ns = 20'000;
  LaunchClock clock;
  for (int i = 0; i < 10; ++i) {
    clock.tune();
    std::this_thread::sleep_for(std::chrono::milliseconds(15));
    const int64_t before_ns = monotonic_ns();
    const int64_t ns = clock.now_ns();
    EXPECT_GT(ns, before_ns - slack_ns);
    EXPECT_LT(ns, monotonic_ns() + slack_ns);
  }
}

}  // namespace
}  // namespace gpuprofile
