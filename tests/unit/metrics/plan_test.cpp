// On CUPTI's real catalogue, which needs no GPU.
#include "metrics/plan.h"

#include <gmock/gmock.h>

#include <cmath>

#include "record/message.h"

namespace gpuprofile::metrics {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Plan plan_for(const std::vector<std::string>& names, const std::string& chip = "GH100") {
  static const cupti::Library library = cupti::open_library(REAL_CUPTI, {});
  CounterSettings settings;
  for (const std::string& name : names) {
    settings.metrics.push_back({name, "my.ini:" + std::to_string(settings.metrics.size() + 1)});
  }
  return make_plan(settings, library, chip);
}

std::string complaint(const std::string& name) { return plan_for({name}).notes.at(0).text; }

/// The metrics that are not given were not measured.
Reading read(const Plan& plan, const std::map<std::string, double>& measured) {
  std::vector<double> values;
  for (const std::string& metric : plan.schedule->metrics()) {
    values.push_back(measured.contains(metric) ? measured.at(metric) : NAN);
  }
  return plan.read(values);
}

class OnEachChip : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Plan, OnEachChip, testing::Values("GA100", "AD102", "GH100"));

TEST_P(OnEachChip, TheClassicCountersTakeOnePass) {
  const Plan plan = plan_for({"gld_request", "gst_request", "warps_launched", "sm_cta_launched",
                              "gld_throughput", "achieved_occupancy"},
                             GetParam());
  EXPECT_EQ(plan.schedule->passes(), 1);
}

TEST(Plan, TakesTheSpellingThatTheChipHas) {
  try {
    const Plan plan = plan_for({"dram_read_bytes"}, "GB202");
    EXPECT_EQ(plan.counters.at(0).description.expression, "dram__bytes_op_read.sum");
  } catch (const Failure& failure) {
    GTEST_SKIP() << "this CUPTI is older than the chip: " << failure.what();
  }
}

TEST(Plan, AThroughputTakesSeveralPasses) {
  EXPECT_GT(plan_for({"sm__throughput.avg.pct_of_peak_sustained_elapsed"}).schedule->passes(), 1);
}

TEST(Plan, TakesAnyLetterCaseAndKeepsTheNameAsWritten) {
  const Plan plan = plan_for({"DRAM__Bytes_Read.SUM", "GLD_REQUEST", "gld_request"});
  ASSERT_EQ(plan.counters.size(), 2);
  const Counter& bytes = plan.counters[0].description;
  EXPECT_THAT(
      (std::array{bytes.name, bytes.unit, std::string(word_for(bytes.combine)), bytes.expression}),
      ElementsAre("DRAM__Bytes_Read.SUM", "byte", "sum", "dram__bytes_read.sum"));
  EXPECT_EQ(plan.counters[1].description.expression, "smsp__inst_executed_op_global_ld.sum");
}

TEST(Plan, AnUnknownNameCostsOnlyItself) {
  const Plan plan = plan_for({"gld_request", "gld_thruput", "gst_request", "warps_launched"});
  EXPECT_EQ(plan.counters.size(), 3);
  ASSERT_EQ(plan.notes.size(), 1);
  EXPECT_EQ(plan.notes[0].code, "unknown_counter");
  EXPECT_EQ(plan.notes[0].text, R"(my.ini:2: no counter "gld_thruput" on GH100; )"
                                R"(did you mean "gld_throughput"? The other 3 are on.)");
}

TEST(Plan, SuggestsAWholeValidName) {
  for (const char* typo : {"dram__byts_read.sum", "dram__bytes_read.summ", "dram_bytes_read",
                           "gld_request / dram__bytes_red.sum"}) {
    EXPECT_THAT(complaint(typo), HasSubstr(R"(did you mean "dram__bytes_read.sum"?)"));
  }
}

TEST(Plan, NamesTheFormsOfABareBase) {
  EXPECT_THAT(complaint("dram__bytes_read"),
              AllOf(HasSubstr(R"("dram__bytes_read.sum")"), HasSubstr(".avg, .max, .min, .sum")));
  EXPECT_THAT(complaint("lts__t_sector_hit_rate"), HasSubstr("lts__t_sector_hit_rate.pct"));
}

TEST(Plan, WithNothingLeftHasNoSchedule) {
  const Plan plan = plan_for({"(", ""});
  EXPECT_EQ(plan.schedule, nullptr);
  EXPECT_THAT(plan.notes.at(1).text, HasSubstr("Only times are logged"));
}

TEST(Plan, CutsAListThatIsTooLong) {
  std::vector<std::string> names;
  for (size_t i = 0; i <= max_counters; ++i) names.push_back("gld_request*" + std::to_string(i));
  const Plan plan = plan_for(names);
  EXPECT_EQ(plan.counters.size(), max_counters);
  EXPECT_THAT(plan.notes.at(0).text, HasSubstr("my.ini:5001: a run takes at most 5000"));
}

TEST(Plan, ARatioIsWeightedByItsDenominator) {
  const std::string ratio = "gld_request / warps_launched * 100";
  const Plan plan = plan_for({ratio, "achieved_occupancy"});
  const Reading reading = read(plan, {{"smsp__inst_executed_op_global_ld.sum", 6},
                                      {"smsp__warps_launched.sum", 8},
                                      {"sm__warps_active.avg.pct_of_peak_sustained_active", 25},
                                      {"sm__warps_active.avg.peak_sustained_active", 640}});
  EXPECT_THAT(reading.counters,
              ElementsAre(CounterValue{ratio, 75}, CounterValue{"achieved_occupancy", 0.25}));
  EXPECT_THAT(reading.weights,
              ElementsAre(CounterValue{ratio, 8}, CounterValue{"achieved_occupancy", 640}));
}

TEST(Plan, ARatioOfTheCatalogueIsWeightedByWhatItsNameSays) {
  const std::map<std::string, std::string> weights{
      {"gld_efficiency", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"},
      {"gst_transactions_per_request", "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"},
      {"lts__t_sector_op_read_hit_rate.pct", "lts__t_sectors_op_read.sum"},
      {"stall_sync", "smsp__warps_active.sum"},
      {"branch_efficiency", "smsp__sass_branch_targets.sum"},
      {"inst_per_warp", "smsp__warps_launched.sum"},
      {"100-l2_tex_hit_rate", "lts__t_sectors.sum"},
      {"l1tex__throughput.avg.pct_of_peak_sustained_active", "l1tex__cycles_active.sum"},
  };
  for (const auto& [name, weight] : weights) {
    EXPECT_EQ(plan_for({name}).counters.at(0).weight, Expression::named(weight)) << name;
  }
}

// AD102 also has long_scoreboard_pipe_l1tex, which is a part of long_scoreboard.
TEST_P(OnEachChip, InSeveralPassesAStallIsAShareOfAllStallsEachTakenOnce) {
  const Plan plan = plan_for(
      {"stall_memory_dependency", "sm__throughput.avg.pct_of_peak_sustained_elapsed"}, GetParam());
  std::map<std::string, double> measured;
  for (const std::string& metric : plan.schedule->metrics()) {
    if (metric.find("_stalled_") == std::string::npos) continue;
    measured[metric] = metric.find("long_scoreboard") == std::string::npos ? 0 : 300;
  }
  measured["smsp__warps_issue_stalled_selected.sum"] = 100;
  EXPECT_THAT(read(plan, measured).counters,
              ElementsAre(CounterValue{"stall_memory_dependency", 75}));
}

TEST(Plan, WhatWasNotMeasuredIsAbsentAndATrueZeroIsNot) {
  const Plan plan = plan_for({"gld_request", "gst_request", "1 / gst_request"});
  const Reading reading = read(plan, {{"smsp__inst_executed_op_global_st.sum", 0}});
  EXPECT_THAT(reading.counters, ElementsAre(CounterValue{"gst_request", 0}));
  EXPECT_THAT(reading.weights, IsEmpty());
  EXPECT_EQ(reading.gpu_ns, std::nullopt);
}

}  // namespace
}  // namespace gpuprofile::metrics
