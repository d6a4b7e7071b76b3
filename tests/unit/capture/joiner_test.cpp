#include "scripted_calls.h"

namespace gpuprofile::capture {
namespace {

using Joining = ScriptedCalls;

TEST_F(Joining, WorkThatEndsBeforeItsCallReturnsWaitsForTheReturn) {
  enter(1, 100);
  deliver(record_of(1, 150, 200));
  joiner.release(199);
  EXPECT_TRUE(launches.empty());

  leave(1, 300);
  joiner.release(199);
  ASSERT_EQ(launches.size(), 1);
  const Origin call = launches[0].origin.value_or(Origin());
  EXPECT_EQ(std::tuple(call.thread, call.enter_ns, call.leave_ns), std::tuple(thread, 100, 300));
}

TEST_F(Joining, ACallThatNeverReturnsDoesNotHoldItsWorkForEver) {
  enter(1, 100);
  deliver(record_of(1, 150, 200));
  joiner.release(200);
  EXPECT_EQ(launches.size(), 1);
}

TEST_F(Joining, ALaunchWithNoRecordIsCountedAsMissingOnce) {
  for (const uint32_t call : {1, 2}) {
    enter(call, int64_t{call} * 100);
    leave(call, (int64_t{call} * 100) + 10);
  }
  deliver(record_of(2, 250, 300));
  for (int64_t now_ns = second_ns; now_ns < 60 * second_ns; now_ns += second_ns)
    joiner.sweep(now_ns, now_ns);
  EXPECT_EQ(launches.size(), 1);
  EXPECT_EQ(missing, 1);
}

TEST_F(Joining, WorkIsLeftOutOnlyIfItsCallIsKnownToBeUnwanted) {
  joiner.add(thread, {100, CallIgnored{.correlation = 1}});
  enter(2, 110);
  deliver(record_of(1, 150, 200));
  deliver(record_of(3, 250, 300));
  ASSERT_EQ(launches.size(), 2);
  EXPECT_FALSE(launches[0].origin.value_or(Origin()).recorded);
  EXPECT_FALSE(launches[1].origin.has_value());
}

}  // namespace
}  // namespace gpuprofile::capture
