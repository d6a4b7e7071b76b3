// Logs the health of the GPUs in use.

#include <map>
#include <set>
#include <utility>

#include "capture/sources/sources.h"
#include "cupti/messages.h"
#include "cupti/nvml.h"
#include "sink/quiet_thread.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;

/// NVML is read once a second on a thread of its own, because it can block for seconds on a sick
/// GPU, which is when the log matters most.
class HealthWatch final : public Source {
 public:
  explicit HealthWatch(SessionState& session) : session_(session) {}

  void context_created(const Device& device) override {
    const Lock lock(mutex_);
    uuids_[device.device] = device.uuid;
  }

  void poll(const SourceOutput& /*out*/) override {
    if (!stop_.raised() && !std::exchange(started_, true))
      start_quiet_thread("gpuprofile-nvml", [this] { run(); });
  }

  /// Waits briefly for a reading that is under way.
  void finish() override {
    stop_.raise();
    if (started_) stopped_.wait(500ms);
  }

 private:
  static constexpr Duration first_reading = 500ms;

  struct SinceLastLine {
    int64_t due_ns = 0;
    std::set<std::string> throttle;
  };

  void run() {
    try {
      // Starting NVML holds up launches, so it is done while CUDA starts too.
      const cupti::Nvml nvml;
      for (Duration wait = first_reading; !stop_.wait(wait) && !session_.ending.done.raised();
           wait = 1s) {
        for (const auto& [device, uuid] : uuids()) read(nvml, device, uuid);
      }
    } catch (const Failure& failure) {
      // A program that ends before the first reading misses nothing.
      if (!stop_.wait(first_reading)) session_.mailbox.post(failure.note());
    } catch (const std::exception& error) {
      session_.mailbox.post(messages::internal_error({error.what()}));
    }
    stopped_.raise();
  }

  std::map<int64_t, std::string> uuids() {
    const Lock lock(mutex_);
    return uuids_;
  }

  void read(const cupti::Nvml& nvml, int64_t device, const std::string& uuid) {
    SinceLastLine& since = pending_[device];
    const Settings& settings = session_.settings;
    const int64_t now_ns = monotonic_ns();
    const bool wants_line =
        is_due(since.due_ns, settings.logs_each_launch() ? 0s : settings.log.interval, now_ns);
    // The rest takes the driver 3 ms.
    std::optional<Health> health = nvml.read(uuid, /*only_throttle=*/!wants_line);
    if (!health) throw Failure(messages::no_nvml({"it does not know " + uuid}));
    since.throttle.insert(health->throttle.begin(), health->throttle.end());
    if (!wants_line) return;
    health->time_ns = now_ns - session_.epoch.monotonic_ns;
    health->device = device;
    health->throttle.assign(since.throttle.begin(), since.throttle.end());
    since.throttle.clear();
    session_.mailbox.post(std::move(*health));
  }

  SessionState& session_;
  bool started_ = false;
  Wakeup stop_;
  Wakeup stopped_;
  Mutex mutex_;
  std::map<int64_t, std::string> uuids_ GUARDED_BY(mutex_);
  /// The reading thread's own.
  std::map<int64_t, SinceLastLine> pending_;
};

}  // namespace

std::unique_ptr<Source> make_health_watch(SessionState& session) {
  return session.settings.trace.health ? std::make_unique<HealthWatch>(session) : nullptr;
}

}  // namespace gpuprofile::capture
