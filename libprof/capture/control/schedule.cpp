#include "capture/control/schedule.h"

#include <unistd.h>

#include "capture/messages.h"
#include "settings/control.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;

constexpr Duration look_interval = 100ms;

}  // namespace

Schedule::Schedule(const TraceSettings& settings, Window& window, const Epoch& epoch, Notify notify,
                   int64_t now_ns)
    : settings_(settings),
      window_(window),
      epoch_(epoch),
      notify_(std::move(notify)),
      folder_(control_folder(getuid())),
      requests_{folder_ + "/" + control_name(getpid(), false),
                folder_ + "/" + control_name(getpid(), true)} {
  const Duration delay = settings.start.value_or(0ns);
  if (delay > 0ns) start_at_ns_ = now_ns + delay.count();
}

void Schedule::tick(int64_t now_ns) {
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
  if (is_due(next_look_ns_, look_interval, now_ns)) obey_requests(now_ns);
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

}  // namespace gpuprofile::capture
