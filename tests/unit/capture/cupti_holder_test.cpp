#include "capture/control/cupti_holder.h"

#include <gtest/gtest.h>

namespace gpuprofile::capture {
namespace {

class Holding : public testing::Test {
 protected:
  using State = CuptiHolder::State;
  static constexpr int64_t cool_off_ns = CuptiHolder::cool_off.count();

  /// Another profiler has had CUPTI, and gave it back at time 0.
  void SetUp() override {
    holder.subscribed();
    ASSERT_TRUE(holder.request());
    holder.lent();
    holder.give_back(0);
  }

  CuptiHolder holder;
};

TEST_F(Holding, CuptiComesBackOnlyAfterTheCoolOff) {
  EXPECT_FALSE(holder.begin_reclaiming(cool_off_ns - 1));
  EXPECT_TRUE(holder.begin_reclaiming(cool_off_ns));
  EXPECT_FALSE(holder.is_ours());
  holder.subscribed();
  EXPECT_EQ(holder.state(), State::ours);
}

TEST_F(Holding, ARequestDuringTheCoolOffNeedsNoWaitAndKeepsItLent) {
  EXPECT_FALSE(holder.request());
  EXPECT_FALSE(holder.begin_reclaiming(INT64_MAX));
}

TEST_F(Holding, ARequestWhileWeSubscribeAgainIsNotLost) {
  ASSERT_TRUE(holder.begin_reclaiming(cool_off_ns));
  EXPECT_TRUE(holder.request());
  holder.subscribed();
  EXPECT_EQ(holder.state(), State::requested);
}

TEST_F(Holding, NobodyWaitsOnceTheLogIsClosed) {
  holder.closed();
  EXPECT_FALSE(holder.request());
}

}  // namespace
}  // namespace gpuprofile::capture
