// The straggler rule on generated jobs: how often it is right, and how often it cries wolf.
#include <gtest/gtest.h>

#include <cmath>
#include <iostream>
#include <random>

#include "analysis/cluster/stragglers.h"

namespace gpuprofile::tool {
namespace {

constexpr int seeds = 100;
constexpr int steps = 10;
constexpr double noise = 0.02;

struct Scenario {
  int64_t ranks = 0;
  /// 1 for a job that is only data-parallel.
  int64_t stages = 1;
};

/// Each launch has normal noise, and on top of it each GPU is steadily up to 2% fast or slow.
class GeneratedJob {
 public:
  GeneratedJob(Scenario scenario, int seed, bool one_is_slow) : random_(seed) {
    if (one_is_slow) slow_ = static_cast<int64_t>(random_() % scenario.ranks);
    for (int64_t rank = 0; rank < scenario.ranks; ++rank) add_rank(scenario, rank);
    work_.finish();
  }

  bool names_the_slow_rank_alone() const {
    const std::vector<Straggler> found = stragglers_in(run(), work_);
    return found.size() == 1 && found.front().summary->process.rank == slow_;
  }
  bool names_any() const { return !stragglers_in(run(), work_).empty(); }

 private:
  Run run() const {
    Run run;
    for (const ProcessSummary& rank : ranks_) run.members.push_back(&rank);
    return run;
  }

  void add_rank(Scenario scenario, int64_t rank) {
    const auto id = static_cast<ProcessId>(rank);
    ranks_.push_back({.id = id, .process = {.rank = rank}});
    const double steady = std::uniform_real_distribution(1 - noise, 1 + noise)(random_);
    const double pace = steady * (rank == slow_ ? 1.1 : 1);
    // Stages share a kernel, give it different work, and each have one of their own.
    const int64_t stage = rank * scenario.stages / scenario.ranks;
    const std::string own = "stage" + std::to_string(stage);
    for (int step = 0; step < steps; ++step) {
      launch(id, "gemm", pace * 1e6 * (1 + (0.3 * static_cast<double>(stage))));
      launch(id, own, pace * 4e5);
    }
    launch(id, "ncclDevKernel_AllReduce", rank == slow_ ? 5e4 : 2e6);
  }

  void launch(ProcessId id, std::string_view name, double usual_ns) {
    work_.add({id, &names_.intern(name)},
              Kernel{{.name = name, .gpu_ns = std::llround(usual_ns * jitter_(random_))}});
  }

  std::mt19937_64 random_;
  std::normal_distribution<double> jitter_{1, noise};
  OptionalInt slow_;
  std::vector<ProcessSummary> ranks_;
  Names names_;
  RankWork work_;
};

class StragglerRule : public testing::TestWithParam<std::tuple<int64_t, int64_t>> {};

TEST_P(StragglerRule, NamesARankThatIsTenPercentSlowerAndNoneInAHealthyJob) {
  const Scenario scenario{.ranks = std::get<0>(GetParam()), .stages = std::get<1>(GetParam())};
  int named = 0;
  int false_alarms = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    named += GeneratedJob(scenario, seed, true).names_the_slow_rank_alone() ? 1 : 0;
    false_alarms += GeneratedJob(scenario, seeds + seed, false).names_any() ? 1 : 0;
  }
  std::cout << scenario.ranks << " ranks, " << scenario.stages << " stages: named alone in "
            << named << ", false alarms in " << false_alarms << " of " << seeds << '\n';
  EXPECT_GE(named, 95);
  EXPECT_LE(false_alarms, 1);
}

INSTANTIATE_TEST_SUITE_P(RanksAndStages, StragglerRule,
                         testing::Combine(testing::Values(8, 64, 1024), testing::Values(1, 4)));

}  // namespace
}  // namespace gpuprofile::tool
