#include "capture/sources/health/health_watch.h"

#include <mutex>
#include <set>

#include "capture/wakeup.h"
#include "cupti/messages.h"
#include "cupti/nvml.h"
#include "sink/quiet_thread.h"

namespace gpuprofile::capture {

using namespace std::chrono_literals;

constexpr Duration first_reading = 500ms;

struct HealthWatch::State {
  Duration line_interval;
  int64_t epoch_ns;
  std::function<void(Record)> post;
  Wakeup stop;
  Wakeup stopped;
  std::mutex mutex;
  std::map<int64_t, std::string> uuids;

  struct SinceLastLine {
    int64_t due_ns = 0;
    std::set<std::string> throttle;
  };
  std::map<int64_t, SinceLastLine> pending;

  void run() {
    // Starting NVML holds up launches, so it is done while CUDA starts too.
    const cupti::Nvml nvml;
    for (Duration pause = first_reading; !stop.wait(pause); pause = 1s) {
      std::unique_lock lock(mutex);
      const auto devices = uuids;
      lock.unlock();
      for (const auto& [device, uuid] : devices) read(nvml, device, uuid);
    }
  }

  void read(const cupti::Nvml& nvml, int64_t device, const std::string& uuid) {
    std::optional<Health> health = nvml.read(uuid);
    if (!health) throw Failure(messages::no_nvml({"it does not know " + uuid}));
    SinceLastLine& since = pending[device];
    since.throttle.insert(health->throttle.begin(), health->throttle.end());
    const int64_t now_ns = monotonic_ns();
    if (now_ns < since.due_ns) return;
    health->time_ns = now_ns - epoch_ns;
    health->device = device;
    health->throttle.assign(since.throttle.begin(), since.throttle.end());
    since = {.due_ns = now_ns + line_interval.count()};
    post(std::move(*health));
  }
};

HealthWatch::HealthWatch(Duration line_interval, int64_t epoch_ns, std::function<void(Record)> post)
    : state_(new State{line_interval, epoch_ns, std::move(post)}) {
  start_quiet_thread("gpuprofile-nvml", [state = state_] {
    try {
      state->run();
    } catch (const Failure& failure) {
      // A program that ends before the first reading misses nothing.
      if (!state->stop.wait(first_reading)) state->post(failure.note());
    } catch (const std::exception& error) {
      state->post(messages::internal_error({error.what()}));
    }
    state->stopped.raise();
  });
}

HealthWatch::~HealthWatch() {
  state_->stop.raise();
  state_->stopped.wait(500ms);
}

void HealthWatch::watch(const Device& device) {
  const std::scoped_lock lock(state_->mutex);
  state_->uuids[device.device] = device.uuid;
}

}  // namespace gpuprofile::capture
