#include "capture/sources/counters/budget.h"

#include <gtest/gtest.h>

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;

constexpr int64_t ns(Duration time) { return time.count(); }

/// The share of an hour that a program loses if it counts whenever it may.
double share_lost(double share, Duration held, Duration refilling) {
  Budget budget(share);
  budget.begin(0);
  int64_t lost_ns = 0;
  for (int64_t now_ns = 0; now_ns < ns(1h); now_ns += ns(10ms)) {
    if (!budget.can_afford(now_ns)) continue;
    budget.charge(held, now_ns + ns(held));
    lost_ns += ns(held + refilling);
    now_ns += ns(held + refilling);
  }
  return static_cast<double>(lost_ns) / static_cast<double>(ns(1h));
}

TEST(Budget, CoversTheTimeInWhichTheGpusQueueFillsAgain) {
  EXPECT_NEAR(share_lost(0.02, 10ms, 5ms), 0.02, 1e-5);
  EXPECT_NEAR(share_lost(0.10, 60ms, 30ms), 0.10, 1e-4);
}

TEST(Budget, WatchesBeforeItSpends) {
  Budget budget(0.02);
  budget.begin(ns(7s));
  EXPECT_FALSE(budget.can_afford(ns(7499ms)));
  EXPECT_TRUE(budget.can_afford(ns(7500ms)));
}

TEST(Budget, SavesLittleDuringALongPause) {
  Budget budget(0.02);
  budget.begin(0);
  budget.charge(10ms, ns(1h));
  EXPECT_FALSE(budget.can_afford(ns(1h + 499ms)));
  EXPECT_TRUE(budget.can_afford(ns(1h + 500ms)));
}

TEST(Budget, NeverGetsOutOfDebtByOverflow) {
  Budget budget(1e-12);
  for (int node = 0; node < 100; ++node) {
    budget.charge(1s, 0);
    ASSERT_FALSE(budget.can_afford(ns(24h)));
  }
}

}  // namespace
}  // namespace gpuprofile::capture
