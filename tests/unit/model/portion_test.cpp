#include "model/portion.h"

#include <gtest/gtest.h>

namespace gpuprofile::tool {
namespace {

TEST(Portion, PartsAreInProportionAndAddUpExactly) {
  const Portion first = Portion::start_of(6).next(1);
  const Portion second = first.next(2);
  EXPECT_TRUE(first.of(100) == 16);
  EXPECT_TRUE(second.of(100) == 34);
  EXPECT_TRUE(second.next(3).of(100) == 50);
}

TEST(Portion, SumsOfTheLargestNumbersThatALogCanHoldDoNotOverflow) {
  const Total huge = Total{INT64_MAX} * 1'000'000;
  const Portion half = Portion::start_of(2 * huge).next(huge);
  EXPECT_TRUE(half.of(huge) + half.next(huge).of(huge) == huge);
  EXPECT_DOUBLE_EQ(ratio(half.of(huge), huge), 0.5);
}

TEST(Portion, WithNoWeightsNothingIsGiven) { EXPECT_TRUE(Portion::start_of(0).next(0).of(9) == 0); }

}  // namespace
}  // namespace gpuprofile::tool
