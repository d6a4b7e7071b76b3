#include "capture/control/schedule.h"

#include <gmock/gmock.h>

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

}  // namespace
}  // namespace gpuprofile::capture
