#include "capture/control/duty_cycle.h"

#include <algorithm>

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;

/// Tracing stays on for stretches of at least this long.
constexpr Duration shortest_stretch = 50ms;
constexpr Duration longest_rest = 30s;
/// If CUPTI cannot be stopped for this long, its records may as well be used.
constexpr Duration longest_wind_down = 2s;
/// A program that launches less than this in a stretch hardly pays for tracing, so it gets
/// no rest, and its figures stay exact.
constexpr int64_t least_effort = 100;
/// A graph's launch is taken to cost as much as this many others.
constexpr int64_t graph_effort = 20;

}  // namespace

void DutyCycle::tick(int64_t now_ns, int64_t graph_launches, int64_t other_launches) {
  const double share = settings_.traced_share();
  if (share == 1) return;
  const int64_t effort =
      graph_launches * graph_effort + (settings_.sample < 1 ? other_launches : 0);
  const int64_t awake_ns = now_ns - awake_since_ns_;
  if (resting_ && wake_at_ns_ == 0) {
    if (window_.is_winding_down()) {
      if (awake_ns > longest_wind_down.count()) wake_at_ns_ = now_ns;
      return;
    }
    const auto rest_ns = static_cast<int64_t>(static_cast<double>(awake_ns) * (1 / share - 1));
    wake_at_ns_ = now_ns + std::min(rest_ns, longest_rest.count());
    return;
  }
  if (resting_ ? now_ns < wake_at_ns_ : awake_ns < shortest_stretch.count()) return;

  resting_ = !resting_ && effort - effort_when_woken_ >= least_effort;
  window_.set_resting(resting_);
  if (resting_) return;
  wake_at_ns_ = 0;
  awake_since_ns_ = now_ns;
  effort_when_woken_ = effort;
}

}  // namespace gpuprofile::capture
