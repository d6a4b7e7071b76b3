#include "capture/lines/estimator.h"

#include <gmock/gmock.h>

namespace gpuprofile {
namespace {

class UntracedGraph : public testing::Test {
 protected:
  void trace() { estimator_.add_traced({launch_}, {"kernel", "node"}, 1000, 0); }

  /// The launches, counted from 1, after which a sample was wished for.
  std::vector<int> wishes_during(int launches) {
    std::vector<int> wishes;
    for (int launch = 1; launch <= launches; ++launch) {
      estimator_.add_untraced(launch_);
      if (estimator_.take_wish_for_sample()) wishes.push_back(launch);
    }
    return wishes;
  }

  cupti::DriverFunction function_{.kind = cupti::CallKind::graph_launch};
  Request launch_{.function = &function_, .graph_handle = this};
  Estimator estimator_;
};

TEST_F(UntracedGraph, AsksForASampleOnceItIsLaunchedAgainAndThenEverMoreRarely) {
  EXPECT_THAT(wishes_during(20), testing::ElementsAre(2, 4, 8, 16));
}

TEST_F(UntracedGraph, AsksForNoneIfItHasBeenTraced) {
  trace();
  EXPECT_THAT(wishes_during(20), testing::IsEmpty());
}

TEST_F(UntracedGraph, AsksForNoneIfItsRecordsWereOnlyLate) {
  estimator_.add_untraced(launch_);
  estimator_.add_untraced(launch_);
  trace();
  EXPECT_FALSE(estimator_.take_wish_for_sample());
}

}  // namespace
}  // namespace gpuprofile
