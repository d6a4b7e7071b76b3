#include "model/intervals.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>
#include <vector>

namespace gpuprofile::tool {
namespace {

using Pairs = std::vector<std::pair<int, int>>;

Pairs some_intervals() {
  Pairs intervals(*rc::gen::inRange(0, 20));
  for (auto& [from, to] : intervals) {
    from = *rc::gen::inRange(-50, 100);
    to = from + *rc::gen::inRange(0, 30);
  }
  return intervals;
}

std::set<int> points_in(const Pairs& intervals) {
  std::set<int> points;
  for (const auto& [from, to] : intervals) {
    for (int point = from; point < to; ++point) points.insert(point);
  }
  return points;
}

RC_GTEST_PROP(IntervalUnion, IsAsLongAsTheNumberOfPointsThatAnyIntervalCovers, ()) {
  const Pairs intervals = some_intervals();
  RC_ASSERT(static_cast<size_t>(length_of_union(intervals)) == points_in(intervals).size());
}

TEST(IntervalUnion, GivesThePartOfEachIntervalThatIsNew) {
  IntervalUnion all;
  EXPECT_EQ(all.add(-10, 20), (Stretch{-10, 20}));
  EXPECT_EQ(all.add(0, 5).length(), 0);
  EXPECT_EQ(all.add(15, 30), (Stretch{20, 30}));
  EXPECT_EQ(all.add(40, 41), (Stretch{40, 41}));
  EXPECT_EQ(all.end(), 41);
}

TEST(IntervalUnion, IsExactPastSixtyFourBits) {
  const std::vector<Stretch> intervals{{0, Total{INT64_MAX} * 2}, {Total{INT64_MIN} * 2, 5}};
  EXPECT_EQ(length_of_union(intervals), (Total{INT64_MAX} - INT64_MIN) * 2);
}

RC_GTEST_PROP(Overlap, CountsThePointsThatEachKindCoversAndThatBothDo, ()) {
  const Pairs kernels = some_intervals();
  const Pairs copies = some_intervals();
  std::multiset<std::tuple<int, int, bool>> by_start;
  for (const auto& [from, to] : kernels) by_start.emplace(from, to, false);
  for (const auto& [from, to] : copies) by_start.emplace(from, to, true);
  Overlap totals;
  OverlapWalk walk;
  for (const auto& [from, to, transfers] : by_start) walk.add(totals, transfers, from, to);

  const std::set<int> computing = points_in(kernels);
  const std::set<int> copying = points_in(copies);
  const auto both = std::ranges::count_if(copying, [&](int at) { return computing.contains(at); });
  RC_ASSERT(static_cast<size_t>(totals.compute_ns) == computing.size());
  RC_ASSERT(static_cast<size_t>(totals.transfer_ns) == copying.size());
  RC_ASSERT(static_cast<int64_t>(totals.both_ns) == both);
}

}  // namespace
}  // namespace gpuprofile::tool
