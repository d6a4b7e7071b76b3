#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "logs.h"
#include "record/interning.h"

namespace gpuprofile {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

using Trouble = InScratchFolder;

/// Stands in for a full disk. Passing the limit raises SIGXFSZ, which would end the test.
class SizeLimit {
 public:
  explicit SizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~SizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

TEST_F(Trouble, AFullDiskKeepsEssentialLinesAndCountsTheRest) {
  for (const char* name : {"run.jsonl", "run.jsonl.zst"}) {
    TestLog log(name);
    {
      const SizeLimit limit(1000);
      log.launch(2000);
      log->write(Symbol{.symbol = "s"});
      ASSERT_TRUE(log->close({.lost = 1}, long_enough));
    }
    EXPECT_THAT(types_in(text_of(name)), ElementsAre("process", "symbol", "end"));
    EXPECT_THAT(text_of(name), HasSubstr(R"("lost":2001)"));
    EXPECT_THAT(log.codes(), ElementsAre("log_unwritable"));
  }
}

TEST_F(Trouble, WritingResumesWhenThereIsRoomAgain) {
  TestLog log("run.jsonl");
  {
    const SizeLimit limit(1000);
    log.launch(100);
    log->flush();
    ASSERT_TRUE(eventually([&] { return !log.codes().empty(); }));
  }
  ASSERT_TRUE(log.close());
  const Lines types = types_in(read_file("run.jsonl"));
  EXPECT_THAT(types, Contains("kernel").Times(100));
  EXPECT_EQ(types.size(), 102);
}

TEST_F(Trouble, AStalledFileCostsLaunchesButNeverHoldsTheCollector) {
  constexpr int launches = 300'000;
  ASSERT_EQ(mkfifo("pipe", 0600), 0);
  TestLog log("pipe");
  log.launch(launches);
  log->write(Symbol{.symbol = "s"});
  EXPECT_FALSE(log->close({}, std::chrono::milliseconds(10)));
  EXPECT_THAT(log.codes(), ElementsAre("log_overflow", "log_unfinished"));

  const std::string text = read_file("pipe");
  const Lines types = types_in(text);
  EXPECT_LT(text.size(), 9 << 20);
  EXPECT_EQ(std::ranges::count(types, "kernel") + log->dropped(), launches);
  EXPECT_EQ(std::ranges::count(types, "symbol"), 1);
  EXPECT_THAT(text, testing::EndsWith(R"("lost":)" + std::to_string(log->dropped()) + "}\n"));
}

TEST_F(Trouble, AClosedPipeRaisesNoSignal) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  close(ends[0]);
  TestLog log("/dev/fd/" + std::to_string(ends[1]));
  EXPECT_FALSE(log.close());
  EXPECT_THAT(log.codes(), ElementsAre("log_unwritable"));
  close(ends[1]);
}

TEST_F(Trouble, APathThatCannotBeMadeIsReportedOnce) {
  write_file("file", "");
  TestLog log("file/run.jsonl");
  log.launch(5);
  EXPECT_FALSE(log.close());
  EXPECT_EQ(log->path(), "");
  EXPECT_EQ(log->dropped(), 5);
  EXPECT_THAT(log.codes(), ElementsAre("log_unwritable"));
}

TEST_F(Trouble, ARemovedLogStartsAgainWithItsEssentialLines) {
  TestLog log("logs/run.jsonl");
  log->write(Symbol{.symbol = "s"});
  ASSERT_TRUE(log.reaches_disk("symbol"));
  fs::remove_all("logs");
  log.launch(1);
  ASSERT_TRUE(log.close());
  EXPECT_THAT(types_in(read_file("logs/run.jsonl")),
              ElementsAre("process", "symbol", "kernel", "end"));
  EXPECT_THAT(log.codes(), ElementsAre("log_restarted"));
}

TEST_F(Trouble, ARemovedLogRepeatsItsFirstDefinitionsOnly) {
  TestLog log("run.jsonl");
  for (size_t i = 0; i < lasting_definitions + 100; ++i) log->write(StackFrame{});
  log->flush_and_wait(long_enough);
  fs::remove("run.jsonl");
  ASSERT_TRUE(log.close());
  EXPECT_EQ(std::ranges::count(types_in(read_file("run.jsonl")), "frame"), lasting_definitions);
}

TEST_F(Trouble, ADroppedDefinitionIsNoLostLaunch) {
  write_file("file", "");
  TestLog log("file/run.jsonl");
  for (size_t i = 0; i < lasting_definitions + 100; ++i) log->write(StackFrame{});
  log.launch(5);
  EXPECT_FALSE(log.close());
  EXPECT_EQ(log->dropped(), 5);
}

int descriptor_of(const fs::path& file) {
  for (const auto& entry : fs::directory_iterator("/proc/self/fd")) {
    std::error_code ignored;
    if (fs::equivalent(entry, file, ignored)) return std::stoi(entry.path().filename());
  }
  return -1;
}

TEST_F(Trouble, NothingLandsInAFileThatTookOurDescriptor) {
  TestLog log("run.jsonl");
  ASSERT_TRUE(log.reaches_disk("process"));
  const int ours = descriptor_of("run.jsonl");
  const int checkpoint = open("checkpoint", O_WRONLY | O_CREAT, 0600);
  ASSERT_EQ(dup2(checkpoint, ours), ours);
  fs::create_directory("elsewhere");
  fs::current_path("elsewhere");
  log.launch(1);
  ASSERT_TRUE(log.close());
  EXPECT_EQ(read_file("../checkpoint"), "");
  EXPECT_THAT(types_in(read_file("../run.jsonl")), ElementsAre("process", "kernel", "end"));
  EXPECT_EQ(close(ours), 0);
  close(checkpoint);
}

TEST(Say, MakesControlCharactersVisible) {
  testing::internal::CaptureStderr();
  say("a\n\x1b[2J\u009b\u00e9");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "gpuprofile: a\\x0a\\x1b[2J\\x9b\u00e9\n");
}

}  // namespace
}  // namespace gpuprofile
