// The report on generated jobs with data, tensor, pipeline and expert groups: how often it names
// the rank that is late, and how often one of a healthy job.
#include <gtest/gtest.h>

#include <cmath>
#include <iostream>
#include <random>

#include "analysis/cluster/clocks.h"
#include "analysis/rules/rules.h"

namespace gpuprofile::tool {
namespace {

enum class Lateness : uint8_t { none, slower_gpu, slower_host, more_work };

struct Layout {
  int stages = 1;
  int replicas = 1;
  int shards = 1;
  int ranks() const { return stages * replicas * shards; }
};

/// Each launch has 2% normal noise, and each GPU is steadily up to 2% fast or slow. A collective
/// ends 50 µs after its last member has come. Each host has 4 ranks, and a clock that is off.
class ParallelJob {
 public:
  ParallelJob(Layout layout, int seed, Lateness lateness)
      : layout_(layout), lateness_(lateness), random_(seed) {
    late_ = static_cast<int>(random_() % layout.ranks());
    for (int rank = 0; rank < layout.ranks(); ++rank) add_rank(rank);
    for (int step = 0; step < 6; ++step) add_step();
    profile_.finish();
  }

  static int64_t clock_offset_ns(int host) { return int64_t{host % 7} * 3'000'000; }

  const Profile& profile() const { return profile_; }
  bool names_the_late_rank_alone() const {
    const std::vector<Finding> found = rules::straggler(profile_);
    return found.size() == 1 && found.front().rank == late_ &&
           found.front().cause == (lateness_ == Lateness::slower_host ? "host" : "gpu");
  }

 private:
  struct Rank {
    std::string proc;
    double pace = 1;
    int64_t now_ns = 0;
    std::map<std::string, int64_t> calls;
  };

  void add_rank(int rank) {
    ranks_.push_back({std::to_string(rank), std::uniform_real_distribution(0.98, 1.02)(random_)});
    profile_.add(ranks_.back().proc, Process{.host = std::to_string(rank / 4),
                                             .rank = rank,
                                             .world_size = layout_.ranks(),
                                             .job = "1",
                                             .epoch_ns = clock_offset_ns(rank / 4)});
    profile_.add(ranks_.back().proc, End());
  }

  /// The ranks from `first` on, `stride` apart.
  static std::vector<int> group(int first, int count, int stride) {
    std::vector<int> members(count);
    for (int at = 0; at < count; ++at) members[at] = first + (at * stride);
    return members;
  }

  void add_step() {
    const int in_stage = layout_.replicas * layout_.shards;
    for (int stage = 0; stage < layout_.stages; ++stage) {
      const int first = stage * in_stage;
      for (const int rank : group(first, in_stage, 1)) {
        if (stage > 0) meet("pipe", group(rank - in_stage, 2, in_stage), CollectiveOp::send);
        compute(rank, 1e7 * (stage + 1 == layout_.stages ? 1.3 : 1));
      }
      for (const int rank : group(first, layout_.replicas, layout_.shards))
        meet("tensor", group(rank, layout_.shards, 1), CollectiveOp::all_reduce);
      for (const int rank : group(first, in_stage, 1)) compute(rank, 4e6);
      for (const int rank : group(first, in_stage, 1)) {
        if ((rank - first) / layout_.shards % 2 == 0)
          meet("expert", group(rank, 2, layout_.shards), CollectiveOp::all_to_all);
      }
      for (const int rank : group(first, layout_.shards, 1))
        meet("data", group(rank, layout_.replicas, layout_.shards), CollectiveOp::all_reduce);
    }
  }

  void compute(int number, double usual_ns) {
    Rank& rank = ranks_[number];
    const Lateness lateness = number == late_ ? lateness_ : Lateness::none;
    const double ns = usual_ns * rank.pace * jitter_(random_);
    if (lateness == Lateness::slower_host) rank.now_ns += std::llround(ns / 10);
    if (lateness == Lateness::more_work) launch(rank, "spill", std::llround(ns / 10));
    launch(rank, "gemm", std::llround(lateness == Lateness::slower_gpu ? 1.1 * ns : ns));
  }

  void launch(Rank& rank, std::string_view name, int64_t ns) {
    profile_.add(rank.proc, Kernel{{.name = name, .start_ns = rank.now_ns, .gpu_ns = ns}});
    rank.now_ns += ns;
  }

  void meet(const std::string& kind, const std::vector<int>& members, CollectiveOp op) {
    const std::string name = kind + std::to_string(members.front());
    int64_t end_ns = 0;
    for (const int member : members) end_ns = std::max(end_ns, ranks_[member].now_ns + 50'000);
    for (int64_t place = 0; place < std::ssize(members); ++place) {
      Rank& rank = ranks_[members[place]];
      Collective call{{name, op, 4096}, rank.calls[name]++};
      if (call.seq == 0) profile_.add(rank.proc, Communicator{name, std::ssize(members), place});
      call.member = place;
      if (op == CollectiveOp::send) call.peer = 1 - place;
      if (op == CollectiveOp::send && place == 1) call.op = CollectiveOp::receive;
      call.start_ns = rank.now_ns;
      call.gpu_ns = end_ns - rank.now_ns;
      profile_.add(rank.proc, call);
      launch(rank, op == CollectiveOp::all_reduce ? "nccl_AllReduce" : "nccl_SendRecv",
             end_ns - rank.now_ns);
    }
  }

  Layout layout_;
  Lateness lateness_;
  std::mt19937_64 random_;
  std::normal_distribution<double> jitter_{1, 0.02};
  int late_ = 0;
  std::vector<Rank> ranks_;
  Profile profile_;
};

class LateRank : public testing::TestWithParam<Layout> {};

TEST_P(LateRank, IsNamedAloneAtTenPercentAndNoneInAHealthyJob) {
  constexpr int seeds = 100;
  int named = 0;
  int false_alarms = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    const auto lateness = static_cast<Lateness>(1 + (seed % 3));
    named += ParallelJob(GetParam(), seed, lateness).names_the_late_rank_alone() ? 1 : 0;
    const ParallelJob healthy(GetParam(), seeds + seed, Lateness::none);
    false_alarms += rules::straggler(healthy.profile()).empty() ? 0 : 1;
  }
  std::cout << GetParam().ranks() << " ranks, " << GetParam().stages << " stages: named alone in "
            << named << ", false alarms in " << false_alarms << " of " << seeds << '\n';
  EXPECT_GE(named, 95);
  EXPECT_LE(false_alarms, 1);
}

INSTANTIATE_TEST_SUITE_P(Layouts, LateRank,
                         testing::Values(Layout{1, 4, 2}, Layout{4, 4, 4}, Layout{4, 32, 8}));

TEST(Clocks, AreFoundThroughSubgroupsAndAlongAPipeline) {
  const ParallelJob job({4, 4, 4}, 1, Lateness::slower_host);
  const std::vector clocks = clocks_of(runs_of(job.profile().processes()).front(), job.profile());
  ASSERT_EQ(clocks.size(), 16U);
  for (const HostClock& clock : clocks)
    EXPECT_EQ(clock.offset_ns, ParallelJob::clock_offset_ns(std::stoi(std::string(clock.host))));
}

}  // namespace
}  // namespace gpuprofile::tool
