#include "model/pipeline.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <numeric>
#include <stdexcept>
#include <thread>

namespace gpuprofile::tool {
namespace {

/// Takes the numbers below `count` through two more stages, with `between` outside any order.
std::vector<int> numbers_through_stages(size_t workers, int count, void (*between)(int)) {
  int next = 0;
  std::vector<int> squares;
  std::vector<int> numbers;
  Pipeline::run(workers, [&](Pipeline::Batch& batch) {
    int number = 0;
    batch.in_order([&] { number = next++; });
    if (number >= count) return false;
    between(number);
    batch.in_order([&] { squares.push_back(number * number); });
    batch.in_order([&] { numbers.push_back(number); });
    return true;
  });
  EXPECT_TRUE(std::ranges::is_sorted(squares));
  return numbers;
}

TEST(Pipeline, AStageGetsEachBatchOnceAndInOrderHoweverLongOthersTake) {
  std::vector<int> expected(500);
  std::iota(expected.begin(), expected.end(), 0);
  const auto dawdle = [](int number) {
    if (number % 37 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  for (const size_t workers : {1, 2, 16})
    EXPECT_EQ(numbers_through_stages(workers, 500, dawdle), expected);
}

TEST(Pipeline, AnExceptionStopsAllWorkersAndReachesTheCaller) {
  const auto fail = [](int number) {
    if (number == 100) throw std::range_error("in a worker");
  };
  for (const size_t workers : {1, 2, 16})
    EXPECT_THROW(numbers_through_stages(workers, INT32_MAX, fail), std::range_error);
}

TEST(Pipeline, CountsOnlyTheCoresOfTheAffinityMask) {
  std::jthread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(usable_cores(), 1);
  }).join();
}

}  // namespace
}  // namespace gpuprofile::tool
