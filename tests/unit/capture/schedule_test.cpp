#include "capture/schedule.h"

#include <gtest/gtest.h>

#include <thread>

namespace gpuprofile {
namespace {

/// A busy program, traced for so small a share that no rest ends by itself during a test.
class SampledSchedule : public testing::Test {
 protected:
  SampledSchedule() {
    window_.set_started(true);
    window_.set_available(true);
  }

  void tick() { schedule_.tick(graph_launches_ += 100, 0); }

  void run_until_rest() {
    for (; window_.wants_work(); tick()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    EXPECT_FALSE(schedule_.may_cut_rest_short()) << "CUPTI has not stopped yet";
    window_.wind_down(monotonic_ns());
    tick();
  }

  TraceSettings settings_{.sample = 0.001};
  Window window_{settings_, [](const cupti::Recording& /*recording*/) {}};
  Epoch epoch_;
  Schedule schedule_{settings_, window_, epoch_, [](const Note& /*note*/) {}};
  int64_t graph_launches_ = 0;
};

TEST_F(SampledSchedule, OnlySoManyRestsInARowAreCutShort) {
  for (int rest = 0; rest < Schedule::max_short_rests; ++rest) {
    run_until_rest();
    tick();
    ASSERT_FALSE(window_.wants_work());
    ASSERT_TRUE(schedule_.may_cut_rest_short());
    schedule_.cut_rest_short();
    tick();
    ASSERT_TRUE(window_.wants_work());
  }
  run_until_rest();
  EXPECT_FALSE(schedule_.may_cut_rest_short());
}

}  // namespace
}  // namespace gpuprofile
