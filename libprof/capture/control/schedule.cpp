#include "capture/control/schedule.h"

#include <unistd.h>

#include "capture/messages.h"
#include "settings/control.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;

constexpr Duration look_interval = 100ms;

/// Tracing stays on for stretches of at least this long.
constexpr Duration shortest_stretch = 50ms;
constexpr Duration longest_rest = 30s;
/// If CUPTI cannot be stopped for this long, its records may as well be used.
constexpr Duration longest_wind_down = 2s;
/// A program that launches less than this in a stretch hardly pays for tracing, so it is not
/// sampled, and its figures stay exact.
constexpr int64_t least_effort = 100;
/// A graph's launch is taken to cost as much as this many others.
constexpr int64_t graph_effort = 20;

}  // namespace

Schedule::Schedule(const TraceSettings& settings, Window& window, const Epoch& epoch, Notify notify)
    : settings_(settings),
      window_(window),
      epoch_(epoch),
      notify_(std::move(notify)),
      folder_(control_folder(getuid())),
      requests_{folder_ + "/" + control_name(getpid(), false),
                folder_ + "/" + control_name(getpid(), true)},
      share_(settings.traced_share()),
      awake_since_ns_(monotonic_ns()) {
  const Duration delay = settings.start.value_or(0ns);
  if (delay > 0ns) start_at_ns_ = monotonic_ns() + delay.count();
}

void Schedule::tick(int64_t graph_launches, int64_t other_launches) {
  const int64_t now_ns = monotonic_ns();
  if (now_ns >= start_at_ns_) {
    start_at_ns_ = INT64_MAX;
    window_.set_started(true);
    notify_(epoch_.note_at(now_ns, messages::window_opened, "[trace] start"));
  }
  const int64_t started_ns = window_.started_ns();
  if (settings_.duration && started_ns != 0 && now_ns - started_ns >= settings_.duration->count()) {
    window_.set_started(false);
    notify_(epoch_.note_at(now_ns, messages::window_closed, "[trace] duration"));
  }
  if (is_due(next_look_ns_, look_interval)) obey_requests(now_ns);
  if (share_ < 1)
    sample(now_ns, graph_launches * graph_effort + (settings_.sample < 1 ? other_launches : 0));
}

void Schedule::obey_requests(int64_t now_ns) {
  if (!is_private_folder(folder_, getuid())) return;
  for (const bool start : {false, true}) {
    const std::string& request = requests_.at(start ? 1 : 0);
    if (request.ends_with('/') || access(request.c_str(), F_OK) != 0) continue;
    start_at_ns_ = INT64_MAX;
    window_.set_started(start);
    notify_(start ? epoch_.note_at(now_ns, messages::window_opened, "`gpuprofile start`")
                  : epoch_.note_at(now_ns, messages::window_closed, "`gpuprofile stop`"));
    unlink(request.c_str());
  }
}

void Schedule::sample(int64_t now_ns, int64_t effort) {
  const int64_t awake_ns = now_ns - awake_since_ns_;
  if (resting_ && wake_at_ns_ == 0) {
    if (window_.is_winding_down()) {
      if (awake_ns > longest_wind_down.count()) wake_at_ns_ = now_ns;
      return;
    }
    const auto rest_ns = static_cast<int64_t>(static_cast<double>(awake_ns) * (1 / share_ - 1));
    wake_at_ns_ = now_ns + std::min(rest_ns, longest_rest.count());
    return;
  }
  if (resting_ ? now_ns < wake_at_ns_ : awake_ns < shortest_stretch.count()) return;

  resting_ = !resting_ && effort - effort_then_ >= least_effort;
  window_.set_resting(resting_);
  if (resting_) return;
  wake_at_ns_ = 0;
  awake_since_ns_ = now_ns;
  effort_then_ = effort;
}

}  // namespace gpuprofile::capture
