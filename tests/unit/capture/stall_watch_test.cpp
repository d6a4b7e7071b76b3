#include "capture/collector/stalls/stall_watch.h"

#include "../../support/scratch_folder.h"
#include "scripted_calls.h"

namespace gpuprofile::capture {
namespace {

class Stalling : public ScriptedCalls {
 protected:
  void SetUp() override {
    for (const uint32_t call : {1, 2}) {
      enter(call, call);
      leave(call, call);
    }
  }

  void TearDown() override {
    log.close({}, std::chrono::minutes(1));
    std::filesystem::remove(path);
  }

  /// A look into CUPTI's buffers finds this call's work to be the first that has not ended.
  void see_blocked(uint32_t call, int64_t now_ns, bool other_streams = false) {
    watch.observe({{record_of(call), other_streams}}, now_ns);
  }

  bool logged_a_stall() {
    log.flush_and_wait(std::chrono::minutes(1));
    return read_file(log.path()).find(R"("reason":"stalled")") != std::string::npos;
  }

  const std::string path = testing::TempDir() + "gpuprofile-stalls-" + std::to_string(getpid());
  Settings settings;
  Notify ignore = [](const Note& /*note*/) {};
  Log log{{.path = path}, {}, {}, ignore};
  KnownKernels kernels{settings.trace.kernels};
  LaunchLines lines{log, kernels, 0, ignore};
  Recorder recorder{settings, log, lines, ignore};
  StallWatch watch{joiner, recorder, lines};
};

TEST_F(Stalling, ALaunchIsNamedOnceItHasBeenTheOldestForASecond) {
  see_blocked(1, second_ns);
  see_blocked(1, (2 * second_ns) - 1);
  EXPECT_FALSE(logged_a_stall());
  see_blocked(1, 2 * second_ns);
  EXPECT_TRUE(logged_a_stall());
}

TEST_F(Stalling, AQueueThatMovesIsNoStall) {
  see_blocked(1, second_ns);
  see_blocked(2, 5 * second_ns);
  EXPECT_FALSE(logged_a_stall());
}

TEST_F(Stalling, OnlyAStallThatHoldsBackOtherStreamsIsForcedOutAfterThirtySeconds) {
  see_blocked(1, 0);
  EXPECT_FALSE(watch.holds_too_long(60 * second_ns));
  see_blocked(1, second_ns, true);
  EXPECT_FALSE(watch.holds_too_long((30 * second_ns) - 1));
  EXPECT_TRUE(watch.holds_too_long(30 * second_ns));
}

TEST_F(Stalling, UnwantedWorkIsForcedOutButNotNamed) {
  joiner.add(1, {.what = CallIgnored{.correlation = 3}});
  see_blocked(3, 0, true);
  see_blocked(3, 2 * second_ns, true);
  EXPECT_FALSE(logged_a_stall());
  EXPECT_TRUE(watch.holds_too_long(30 * second_ns));
}

}  // namespace
}  // namespace gpuprofile::capture
