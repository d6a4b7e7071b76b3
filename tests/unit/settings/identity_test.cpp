#include "settings/identity.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include "settings/secrets.h"

namespace gpuprofile {
namespace {

using Words = std::vector<std::string>;

TEST(Identity, TheInnermostLauncherGivesTheRankAndSlurmTheJob) {
  const Process process = describe_process({}, {{"RANK", "5"},
                                                {"WORLD_SIZE", "8"},
                                                {"TORCHELASTIC_RUN_ID", "run"},
                                                {"TORCHELASTIC_RESTART_COUNT", "2"},
                                                {"SLURM_PROCID", "0"},
                                                {"SLURM_NTASKS", "1"},
                                                {"SLURM_JOB_ID", "88123"},
                                                {"SLURM_STEP_ID", "3"}});
  EXPECT_EQ(process.rank, 5);
  EXPECT_EQ(process.world_size, 8);
  EXPECT_EQ(process.rank_source, "RANK");
  EXPECT_EQ(process.job, "88123");
  EXPECT_EQ(process.job_step, "3");
  EXPECT_EQ(process.restarts, 2);
}

TEST(Identity, EveryLauncherBeatsSlurmForTheRank) {
  const std::vector<std::pair<std::string, std::string>> launchers{
      {"RANK", "WORLD_SIZE"},
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
      {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
      {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
      {"PMIX_RANK", "PMI_SIZE"},
      {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"}};
  for (const auto& [rank, size] : launchers) {
    const Process process = describe_process(
        {}, {{rank, "5"}, {size, "8"}, {"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "2"}});
    EXPECT_EQ(std::tie(process.rank, process.world_size, process.rank_source),
              std::tuple(5, 8, rank));
  }
}

TEST(Identity, SomeLaunchersGiveNoSize) {
  for (const std::string rank : {"PALS_RANKID", "JOB_COMPLETION_INDEX"}) {
    const Process process = describe_process({}, {{rank, "5"}});
    EXPECT_EQ(process.rank, 5);
    EXPECT_EQ(process.world_size, std::nullopt);
  }
}

TEST(Identity, EverySchedulerGivesTheJob) {
  for (const std::string job : {"TORCHELASTIC_RUN_ID", "PBS_JOBID", "FLUX_JOB_ID", "LSB_JOBID"}) {
    EXPECT_EQ(describe_process({}, {{job, "7.a"}}).job, "7.a");
  }
}

TEST(Identity, TheUsersNameForTheJobBeatsAnySchedulers) {
  EXPECT_EQ(describe_process({}, {{"GPU_PROFILE_JOB", "a"}, {"SLURM_JOB_ID", "5"}}).job, "a");
}

TEST(Identity, OnlyATaskThatSrunStartedIsOneOfSeveral) {
  const auto size_in = [](const std::string& step) {
    return describe_process({},
                            {{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "8"}, {"SLURM_STEP_ID", step}})
        .world_size;
  };
  EXPECT_EQ(size_in("0"), 8);
  EXPECT_EQ(size_in(""), std::nullopt);
  EXPECT_EQ(size_in("4294967290"), std::nullopt);
}

TEST(Identity, EachMpirunIsAJobOrAStepOfTheJobAroundIt) {
  const Environment environment{{"OMPI_COMM_WORLD_RANK", "1"}, {"PMIX_NAMESPACE", "4711"}};
  EXPECT_EQ(describe_process({}, environment).job, "4711");
  const Process inside = describe_process({}, {{"OMPI_COMM_WORLD_RANK", "1"},
                                               {"PMIX_NAMESPACE", "4711"},
                                               {"SLURM_JOB_ID", "88"},
                                               {"SLURM_STEP_ID", "0"}});
  EXPECT_EQ(inside.job, "88");
  EXPECT_EQ(inside.job_step, "4711");
}

TEST(Identity, TorchrunDoesNotHideThatSlurmRequeuedTheJob) {
  EXPECT_EQ(
      describe_process({}, {{"TORCHELASTIC_RESTART_COUNT", "0"}, {"SLURM_RESTART_COUNT", "1"}})
          .restarts,
      1);
}

TEST(Identity, WhatIsNoRankIsPassedOver) {
  EXPECT_EQ(describe_process({}, {{"RANK", "-1"}, {"PMI_RANK", "2"}}).rank, 2);
  const Process process = describe_process({}, {{"RANK", "high"}, {"TORCHELASTIC_RUN_ID", "none"}});
  EXPECT_EQ(process.rank, std::nullopt);
  EXPECT_EQ(process.rank_source, "");
  EXPECT_EQ(process.job, "");
}

TEST(Identity, DescribesThisProcess) {
  const Process process = describe_process({}, {{"USER", "ada"}});
  EXPECT_EQ(process.pid, getpid());
  EXPECT_EQ(process.user, "ada");
  ASSERT_FALSE(process.command.empty());
  EXPECT_THAT(process.command.front(), testing::EndsWith("settings_test"));
}

TEST(Secrets, AreMaskedInEveryForm) {
  const std::vector<std::pair<Words, Words>> cases{
      {{"--token", "x", "y"}, {"--token", "***", "y"}},
      {{"--hf-token=x", "-apiKey", "-x"}, {"--hf-token=***", "-apiKey", "***"}},
      {{"AWS_SECRET_ACCESS_KEY=x", "db.password=a=b"},
       {"AWS_SECRET_ACCESS_KEY=***", "db.password=***"}},
      {{"--env=KEY=x"}, {"--env=KEY=***"}},
      {{"-c", "train --password x"}, {"-c", "train --password ***"}},
      {{R"({"api_key": "x"})"}, {R"({"api_key":***)"}},
      {{"s3://me:x@bucket/a?token=y"}, {"s3://***@bucket/a?token=***"}},
  };
  for (const auto& [command, masked] : cases) EXPECT_EQ(mask_secrets(command), masked);
}

TEST(Secrets, OtherArgumentsStay) {
  const Words command{"key",    "a", "--tokenizer", "gpt2", "--max-tokens=5", "--no-key",
                      "--lr=1", ""};
  EXPECT_EQ(mask_secrets(command), command);
}

}  // namespace
}  // namespace gpuprofile
