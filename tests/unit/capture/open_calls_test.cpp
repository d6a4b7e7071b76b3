#include "capture/collector/join/open_calls.h"

#include <gmock/gmock.h>

#include <vector>

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class GraphLaunches : public testing::Test {
 protected:
  /// A launch that has had a record. They are numbered from 1.
  void launch(const void* graph, int64_t enter_ns, int64_t leave_ns) {
    calls_.add(++count_, {{.function = &function_, .handle = graph}, 1, enter_ns, leave_ns});
    calls_.matched(count_);
  }

  /// Those that are still known this long after CUPTI had nothing left of them.
  std::vector<uint32_t> known_after(Duration time) {
    constexpr int64_t settled_ns = 1000;
    for (const int64_t now_ns : {settled_ns, settled_ns + time.count()})
      calls_.sweep(now_ns, settled_ns, [](const Request& /*missing*/) { FAIL(); });
    std::vector<uint32_t> known;
    for (uint32_t correlation = 1; correlation <= count_; ++correlation) {
      if (calls_.find(correlation) != nullptr) known.push_back(correlation);
    }
    return known;
  }

 private:
  cupti::DriverFunction function_{.name = "cuGraphLaunch", .kind = cupti::CallKind::graph_launch};
  OpenCalls calls_;
  uint32_t count_ = 0;
};

TEST_F(GraphLaunches, OnlyTheLatestOfEachGraphIsKeptForLong) {
  const int one = 0;
  const int other = 0;
  launch(&one, 10, 15);
  launch(&other, 20, 25);
  launch(&one, 30, 35);
  launch(&one, 40, 45);
  EXPECT_THAT(known_after(400ms), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(known_after(1s), ElementsAre(2, 4));
  EXPECT_THAT(known_after(5s), IsEmpty());
}

TEST_F(GraphLaunches, OneWhoseRecordCameFirstMayStillRunLast) {
  const int graph = 0;
  launch(&graph, 30, 35);
  launch(&graph, 10, 15);
  EXPECT_THAT(known_after(1s), ElementsAre(1, 2));
}

}  // namespace
}  // namespace gpuprofile::capture
