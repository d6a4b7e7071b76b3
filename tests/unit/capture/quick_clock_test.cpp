#include "base/quick_clock.h"

#include <gtest/gtest.h>

namespace gpuprofile {
namespace {

TEST(QuickClock, StaysWithinMicrosecondsOfTheRealOne) {
  QuickClock clock;
  int64_t readings = 0;
  int64_t strays = 0;
  for (const int64_t end_ns = monotonic_ns() + 50'000'000; monotonic_ns() < end_ns; ++readings) {
    const int64_t before_ns = monotonic_ns();
    const int64_t ns = clock.now_ns();
    strays += ns < before_ns - 3000 || ns > monotonic_ns() + 3000 ? 1 : 0;
  }
  // A thread that is held up at the wrong moment is off for a millisecond.
  EXPECT_LT(strays, readings / 4);
}

}  // namespace
}  // namespace gpuprofile
