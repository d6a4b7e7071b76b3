#include "capture/sources/pm_sampling/pm_sampling.h"

#include <algorithm>

#include "capture/sources/counters/messages.h"
#include "cupti/counters/messages.h"
#include "sink/quiet_thread.h"

namespace gpuprofile::capture {
namespace {

constexpr Duration time_between_reads = std::chrono::milliseconds(50);

/// Keeps a launch from taking the lock.
constinit thread_local cupti::Context context_last_seen = nullptr;

}  // namespace

Sampling::Sampling(const CounterSettings& settings, cupti::Library library, const Window& window,
                   Counting::Hooks hooks)
    : settings_(settings),
      library_(std::move(library)),
      window_(window),
      hooks_(std::move(hooks)) {}

void Sampling::enter(const cupti::Call& call) {
  if (call.context == context_last_seen) return;
  if (!call.function->launches() && call.kind() != cupti::CallKind::capture_begin) return;
  context_last_seen = call.context;
  const OptionalInt number = hooks_.device_of(call.context);
  if (!number) return;
  if (!settings_.wants_device(*number)) {
    left_out_a_device_ = true;
    return;
  }
  const std::lock_guard lock(mutex_);
  if (!finished_ && !devices_.contains(*number)) start(*number, devices_[*number]);
}

void Sampling::read(const Write& write) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || finished_ || !is_due(next_read_ns_, time_between_reads)) return;
  for (auto& [number, device] : devices_) {
    if (device.retry_ns && monotonic_ns() >= *device.retry_ns) start(number, device);
  }
  read_all(write);
}

void Sampling::finish(const Write& write) {
  const std::lock_guard lock(mutex_);
  finished_ = true;
  for (auto& [number, device] : devices_) {
    if (device.maker) attempt(device, [&, &maker = *device.maker] { maker.stop(); });
  }
  read_all(write);
  if (devices_.empty() && left_out_a_device_) hooks_.post(messages::no_device_sampled());
  const auto works = [](const auto& entry) { return entry.second.maker.has_value(); };
  if (!has_sampled_ && std::ranges::any_of(devices_, works))
    hooks_.post(messages::too_short_to_sample());
  devices_.clear();
}

void Sampling::start(int64_t number, Device& device) {
  const SignalsBlocked in_cuptis_threads;
  device.retry_ns.reset();
  attempt(device, [&] { device.maker.emplace(library_, number, *settings_.sampling_interval); });
  hooks_.libraries_loaded();
  if (!device.maker || std::exchange(described_, true)) return;
  for (const Counter& counter : device.maker->counters()) hooks_.post(counter);
}

void Sampling::read_all(const Write& write) {
  const uint32_t phase = window_.phase();
  const bool wanted = Window::was_open_between(std::exchange(phase_at_last_read_, phase), phase);
  const Write if_wanted = [&](const Sample& sample) {
    has_sampled_ = true;
    if (wanted) write(sample);
  };
  for (auto& [number, device] : devices_) {
    if (!device.maker) continue;
    attempt(device, [&, &maker = *device.maker] {
      if (!maker.read(if_wanted)) hooks_.post(messages::samples_lost());
    });
  }
}

void Sampling::attempt(Device& device, const std::function<void()>& step) const {
  try {
    step();
  } catch (const Failure& failure) {
    hooks_.post(failure.note());
    device.maker.reset();
    if (failure.note().code == messages::counters_busy.code) {
      device.retry_ns = monotonic_ns() + Counting::retry_when_busy.count();
    }
  }
}

}  // namespace gpuprofile::capture
