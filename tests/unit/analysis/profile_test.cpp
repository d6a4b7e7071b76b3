#include "analysis/profile.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <limits>
#include <set>

namespace gpuprofile::tool {
namespace {

Kernel launch(OptionalInt start_ns, OptionalInt gpu_ns, int64_t device = 0) {
  return {{.name = "k", .start_ns = start_ns, .gpu_ns = gpu_ns, .device = device}};
}

Profile profile_of(const std::vector<Record>& records) {
  Profile profile;
  for (const Record& record : records) profile.add("p", record);
  profile.finish();
  return profile;
}

RC_GTEST_PROP(BusyTime, IsTheNumberOfNanosecondsThatAnyOperationCovers, ()) {
  Profile profile;
  std::set<std::tuple<std::string, int64_t, int64_t>> covered;
  for (int left = *rc::gen::inRange(0, 40); left > 0; --left) {
    const auto proc = *rc::gen::element<std::string>("a", "b");
    const int64_t device = *rc::gen::element(0, 1);
    const int64_t start = *rc::gen::inRange(-20, 200);
    const int64_t length = *rc::gen::inRange(-2, 40);
    profile.add(proc, launch(start, length, device));
    for (int64_t ns = start; ns < start + length; ++ns) covered.emplace(proc, device, ns);
  }
  profile.finish();
  RC_ASSERT(static_cast<size_t>(profile.get<BusyTime>().total().busy_ns) == covered.size());
}

TEST(BusyTime, SpanRunsFromTheFirstStartToTheLastEndOfEachDevice) {
  const Profile profile =
      profile_of({launch(100, 500), launch(200, 10), Memset{{.start_ns = 900, .gpu_ns = 100}},
                  launch(5000, 7, 1)});
  EXPECT_EQ(profile.get<BusyTime>().total().span_ns, 900 + 7);
  EXPECT_EQ(profile.get<BusyTime>().total().busy_ns, 600 + 7);
}

TEST(KernelTotals, LaunchesWithNoTimeAreCountedAndKeptOutOfTheStatistics) {
  const Profile profile =
      profile_of({launch(0, 1000), launch(0, 0), launch({}, {}), launch(5, -3), launch(9, 3000)});
  const Durations& times = profile.get<KernelTotals>().sorted()[0].times;
  EXPECT_EQ(times.count(), 5);
  EXPECT_EQ(times.untimed(), 3);
  EXPECT_EQ(times.min_ns(), 1000);
  EXPECT_EQ(times.mean_ns(), 2000);
}

TEST(KernelTotals, TotalsAreExactPastSixtyFourBits) {
  constexpr int64_t largest = std::numeric_limits<int64_t>::max();
  const Profile profile =
      profile_of({launch(largest, largest), launch(-largest, largest), launch(0, largest)});
  EXPECT_EQ(profile.get<KernelTotals>().total_ns(), Total{largest} * 3);
  EXPECT_EQ(profile.get<BusyTime>().total().busy_ns, Total{largest} * 3);
  EXPECT_EQ(profile.get<KernelTotals>().sorted()[0].times.percentile_ns(50), largest);
}

/// Of a launch of 100 ns with the value 10, and one of 300 ns with the value 50.
double combined(Combine how, CounterValues first_weights = {}, CounterValues second_weights = {}) {
  const std::array<CounterValue, 2> values = {{{"c", 10}, {"c", 50}}};
  Kernel first = launch(0, 100);
  Kernel second = launch(0, 300);
  first.counters = std::span(values).first(1);
  second.counters = std::span(values).last(1);
  first.weights = first_weights;
  second.weights = second_weights;
  const Profile profile =
      profile_of({first, launch(0, 5000), second, Counter{.name = "c", .combine = how}});
  return profile.get<KernelTotals>().sorted()[0].counters.at(0).value;
}

TEST(Counters, AreCombinedAsTheirLineSays) {
  EXPECT_EQ(combined(Combine::sum), 60);
  EXPECT_EQ(combined(Combine::min), 10);
  EXPECT_EQ(combined(Combine::max), 50);
  EXPECT_EQ(combined(Combine::mean), ((10 * 100) + (50 * 300)) / 400);
}

TEST(Counters, ARatioIsWeightedByItsDenominator) {
  const std::array nine = {CounterValue{"c", 9}};
  const std::array one = {CounterValue{"c", 1}};
  const std::array zero = {CounterValue{"c", 0}};
  EXPECT_EQ(combined(Combine::mean, nine, one), ((10 * 9) + 50) / 10);
  EXPECT_EQ(combined(Combine::mean, zero, zero), (10 + 50) / 2);
}

TEST(CopyTotals, BandwidthLeavesOutTheBytesOfCopiesWithNoTime) {
  const Profile profile =
      profile_of({Copy{{.name = "c", .gpu_ns = 1000}, 4000}, Copy{{.name = "c"}, 500}});
  const CopySummary& copy = *profile.get<CopyTotals>().sorted().at(0);
  EXPECT_EQ(copy.bytes.value(), 4500);
  EXPECT_EQ(copy.bytes_per_second(), 4e9);
}

}  // namespace
}  // namespace gpuprofile::tool
