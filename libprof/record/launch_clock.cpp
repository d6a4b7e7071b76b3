#include "record/launch_clock.h"

#include <array>
#include <cmath>
#include <cstdio>
#include <string_view>
#include <utility>

namespace gpuprofile {
namespace {

/// Linux keeps time by the counter only where it has found it steady, and the same on all cores.
bool kernel_trusts_ticks() {
  FILE* file = std::fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
  if (file == nullptr) return false;
  std::array<char, 8> name{};
  const size_t size = std::fread(name.data(), 1, name.size(), file);
  (void)std::fclose(file);
  return std::string_view(name.data(), size) == "tsc\n";
}

}  // namespace

void LaunchClock::tune() {
  static const bool trusted = kernel_trusts_ticks();
  if (!trusted) return;
  // The quickest of a few, since any one may be interrupted.
  Reading best;
  uint64_t shortest = UINT64_MAX;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const uint64_t before = ticks();
    const int64_t ns = monotonic_ns();
    const uint64_t took = ticks() - before;
    if (took >= shortest) continue;
    shortest = took;
    best = {before + (took / 2), ns};
  }
  tune(best);
}

void LaunchClock::tune(Reading now) {
  constexpr Duration shortest_baseline = std::chrono::milliseconds(10);
  constexpr double steady = 2e-5;
  if (now.ns - last_.ns < shortest_baseline.count()) return;
  const Reading before = std::exchange(last_, now);
  const double rate =
      static_cast<double>(now.ns - before.ns) / static_cast<double>(now.ticks - before.ticks);
  const double change = rate / std::exchange(last_rate_, rate) - 1;

  from_ticks_ = untuned;
  // After a suspend, or while the time is being corrected, the past says little of what comes next.
  if (!(std::abs(change) < steady)) return;
  from_ns_ = now.ns;
  rate_ = static_cast<uint64_t>(rate * static_cast<double>(uint64_t{1} << rate_bits));
  from_ticks_ = now.ticks;
}

}  // namespace gpuprofile
