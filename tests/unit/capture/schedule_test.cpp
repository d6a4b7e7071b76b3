#include "capture/control/schedule.h"

#include <gmock/gmock.h>

#include "capture/control/duty_cycle.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;

class ScriptedTime : public testing::Test {
 protected:
  static constexpr int64_t ms = 1'000'000;
  static inline int64_t now_ns = 0;

  void SetUp() override {
    now_ns = ms;
    window.set_available(true);
  }

  /// The share of 10 s for which work is wanted, in a program that launches so often.
  double traced_share(int64_t launches_per_ms) {
    window.set_started(true);
    DutyCycle cycle(settings, window, now_ns);
    int traced_ms = 0;
    for (int tick = 1; tick <= 10'000; ++tick) {
      now_ns += ms;
      window.wind_down(now_ns);
      cycle.tick(now_ns, 0, tick * launches_per_ms);
      traced_ms += window.wants_work() ? 1 : 0;
    }
    return traced_ms / 10'000.0;
  }

  TraceSettings settings;
  Window window{settings, [](const cupti::Recording& /*wanted*/) {}, [] { return now_ns; }};
};

TEST_F(ScriptedTime, TheWindowOpensAfterTheDelayAndLastsForTheDuration) {
  settings.start = 2s;
  settings.duration = 500ms;
  const Epoch epoch{.monotonic_ns = now_ns};
  std::vector<std::pair<std::string, OptionalInt>> notes;
  Schedule schedule(
      settings, window, epoch,
      [&](const Note& note) { notes.emplace_back(note.code, note.time_ns); }, now_ns);
  int open_ms = 0;
  for (; now_ns < 4000 * ms; now_ns += ms) {
    schedule.tick(now_ns);
    open_ms += window.is_open() ? 1 : 0;
  }
  EXPECT_EQ(open_ms, 500);
  EXPECT_THAT(notes, testing::ElementsAre(testing::Pair("window_opened", 2000 * ms),
                                          testing::Pair("window_closed", 2500 * ms)));
}

TEST_F(ScriptedTime, ABusyProgramIsTracedForItsShareOfTheTime) {
  settings.sample = 0.1;
  EXPECT_NEAR(traced_share(10), 0.1, 0.005);
}

TEST_F(ScriptedTime, AProgramThatSeldomLaunchesGetsNoRest) {
  settings.sample = 0.1;
  EXPECT_EQ(traced_share(1), 1);
}

}  // namespace
}  // namespace gpuprofile::capture
