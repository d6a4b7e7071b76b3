#include "settings/identity.h"

#include <gmock/gmock.h>
#include <pwd.h>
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

TEST(Identity, LightningsLocalRankServesOnlyOnTheFirstNode) {
  const auto rank_on = [](const std::string& node) {
    return describe_process({}, {{"LOCAL_RANK", "3"}, {"NODE_RANK", node}, {"WORLD_SIZE", "8"}})
        .rank;
  };
  EXPECT_EQ(rank_on("0"), 3);
  EXPECT_EQ(rank_on("1"), std::nullopt);
}

TEST(Identity, ATaskOfASlurmArrayHasItsIdAndIndex) {
  const Process process = describe_process(
      {}, {{"SLURM_JOB_ID", "52"}, {"SLURM_ARRAY_JOB_ID", "50"}, {"SLURM_ARRAY_TASK_ID", "2"}});
  EXPECT_EQ(process.job, "52");
  EXPECT_EQ(process.job_array, "50");
  EXPECT_EQ(process.job_array_index, 2);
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
  const passwd* entry = getpwuid(getuid());
  EXPECT_THAT(process.user, testing::AnyOf("", entry != nullptr ? entry->pw_name : ""));
  ASSERT_FALSE(process.command.empty());
  EXPECT_THAT(process.command.front(), testing::EndsWith("settings_test"));
}

TEST(Identity, AUidHasTheNameThatEtcPasswdGivesItOrNone) {
  EXPECT_EQ(local_user_name(0), "root");
  EXPECT_EQ(local_user_name(3'999'999'999), "");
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
      {{"--api-keys", "a", "b", "--lr", "1"}, {"--api-keys", "***", "***", "--lr", "1"}},
      {{"postgres://u:pa/ss@h/db"}, {"postgres://***@h/db"}},
      {{"https://h/a?se=1&sig=x"}, {"https://h/a?se=1&sig=***"}},
      {{"u:x@tcp(h:3306)/db"}, {"u:***@tcp(h:3306)/db"}},
  };
  for (const auto& [command, masked] : cases) EXPECT_EQ(mask_secrets(command), masked);
}

TEST(Secrets, OfEveryKindLeaveNoTrace) {
  std::vector<Words> commands{
      {"--passwords", "a", "hunter2"},
      {"--api-keys=a", "hunter2"},
      {"MIN_IO_SECRET_KEY=hunter2"},
      {"--max-api-key", "hunter2"},
      {"--mysecretvalue=hunter2"},
      {"HFTOKENPROD=hunter2"},
      {"postgres://first.last:2024/hunter2@h/db"},
      {"--access-tokens", "a", "hunter2"},
      {"-u", "me:hunter2"},
      {"--user=me:hunter2"},
      {"-c", "curl -u me:hunter2 h"},
      {"-c", "password = 'hunter2'"},
      {"-c", "env['TOKEN']='hunter2'"},
      {"-c", "train --token\thunter2"},
      {R"({\"secret\" : \"hunter2\"})"},
      {"-H", "Cookie: id=hunter2"},
      {"-H", "X-Own: Bearer hunter2"},
      {"--key", "-----BEGIN hunter2"},
      {"-----BEGIN RSA PRIVATE KEY-----\nhunter2"},
      {"https://b/k?X-Amz-Signature=hunter2"},
      {"Server=h;Uid=me;Pwd=hunter2"},
      {"redis://:hunter2@h"},
      {"https://hunter2@h/repo.git@main"},
      {"mysql://u:p@ss/hunter2#?@h/db"},
      {"mysql://u:123/hunter2@h"},
      {"a://u:x@h,b://u:y/hunter2@h"},
      {"--login", "hf_hunter2hunter2hunter2"},
  };
  for (const char* option : {"--auth", "--pass", "--passwords", "--db-pass", "--dbPass", "--oauth",
                             "--password2", "--basic-auth", "--creds", "--use_auth_token"})
    commands.push_back({option, "hunter2"});
  for (const Words& command : commands)
    EXPECT_THAT(mask_secrets(command), testing::Each(testing::Not(testing::HasSubstr("hunter2"))));
}

TEST(Secrets, WhatOnlyLooksLikeOneStays) {
  std::vector<Words> commands{
      {"python", "-u", "train.py"},
      {"--no-auth", "train.py"},
      {"https://example.com:8080/a@b"},
      {"https://example.com/@me/a"},
      {"me@host:/data"},
      {"image:tag@sha256:0123"},
      {"hf_model_of_the_long_name.bin"},
  };
  for (const char* option :
       {"--max-tokens", "--max-new-tokens", "--tokenizer", "--author", "--authors", "--bypass",
        "--passes", "--num-passes", "--multi-pass", "--sigma", "--signal", "--keyframes",
        "--key-dim", "--num_key_value_heads", "--eos-token", "--auth-mode", "--token-file"})
    commands.push_back({option, "5"});
  for (const Words& command : commands) EXPECT_EQ(mask_secrets(command), command);
}

TEST(Secrets, OtherArgumentsStay) {
  const Words command{"key",    "a", "--tokenizer", "gpt2", "--max-tokens=5", "--no-key",
                      "--lr=1", ""};
  EXPECT_EQ(mask_secrets(command), command);
}

}  // namespace
}  // namespace gpuprofile
