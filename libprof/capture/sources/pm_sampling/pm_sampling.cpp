// PM sampling: the counters of each whole GPU, by time.

#include <algorithm>
#include <map>

#include "capture/sources/pm_sampling/messages.h"
#include "capture/sources/pm_sampling/sample_maker.h"
#include "capture/sources/sources.h"
#include "cupti/counters/messages.h"
#include "cupti/counters/range_profiler.h"
#include "sink/quiet_thread.h"

namespace gpuprofile::capture {
namespace {

/// A failure is reported, and costs that device's samples.
class PmSampling final : public Source {
 public:
  explicit PmSampling(SessionState& session, const cupti::Library& library, Duration interval)
      : session_(session), library_(library), interval_(interval) {}

  bool follows_launches() const override { return true; }

  /// A device's first work waits here until its sampler has started.
  void context_in_use(cupti::Context context) override {
    const OptionalInt number = session_.tracer->device_of(context);
    if (!number) return;
    if (!session_.settings.counters.wants_device(*number)) {
      left_out_a_device_ = true;
      return;
    }
    const Lock lock(mutex_);
    if (!finished_ && !gpus_.contains(*number)) start(*number, gpus_[*number]);
  }

  void poll(const SourceOutput& out) override {
    constexpr Duration time_between_reads = std::chrono::milliseconds(50);
    if (!mutex_.try_lock()) return;
    const Lock lock(mutex_, std::adopt_lock);
    if (finished_ || !is_due(next_read_ns_, time_between_reads, out.now_ns)) return;
    for (auto& [number, gpu] : gpus_) {
      if (gpu.retry_ns && out.now_ns >= *gpu.retry_ns) start(number, gpu);
    }
    read_all(out);
  }

  void leave_cupti(const SourceOutput& out) override {
    const Lock lock(mutex_);
    finished_ = true;
    for (auto& [number, gpu] : gpus_) {
      if (gpu.maker) attempt(gpu, [&, &maker = *gpu.maker] { maker.stop(); });
    }
    read_all(out);
    if (gpus_.empty() && left_out_a_device_) session_.mailbox.post(messages::no_device_sampled());
    const auto works = [](const auto& entry) { return entry.second.maker.has_value(); };
    if (!has_sampled_ && std::ranges::any_of(gpus_, works))
      session_.mailbox.post(messages::too_short_to_sample());
    gpus_.clear();
  }

 private:
  struct SampledGpu {
    std::optional<SampleMaker> maker;
    /// After a refusal that may pass.
    OptionalInt retry_ns;
  };

  void start(int64_t number, SampledGpu& gpu) REQUIRES(mutex_) {
    const SignalsBlocked in_cuptis_threads;
    gpu.retry_ns.reset();
    attempt(gpu, [&] { gpu.maker.emplace(library_, number, interval_); });
    session_.loading.register_exit_handler();
    if (!gpu.maker || std::exchange(described_, true)) return;
    for (const Counter& counter : gpu.maker->counters()) session_.mailbox.post(counter);
  }

  void read_all(const SourceOutput& out) REQUIRES(mutex_) {
    const uint32_t phase = session_.window.phase();
    const bool wanted = Window::was_open_between(std::exchange(phase_at_last_read_, phase), phase);
    const auto write = [&](Sample sample) REQUIRES(mutex_) {
      has_sampled_ = true;
      sample.start_ns -= session_.epoch.monotonic_ns;
      if (wanted && !out.log_is_full) out.log.write(sample);
    };
    for (auto& [number, gpu] : gpus_) {
      if (!gpu.maker) continue;
      attempt(gpu, [&, &maker = *gpu.maker] {
        if (!maker.read(write)) session_.mailbox.post(messages::samples_lost());
      });
    }
  }

  void attempt(SampledGpu& gpu, const std::function<void()>& step) const {
    try {
      step();
    } catch (const Failure& failure) {
      session_.mailbox.post(failure.note());
      gpu.maker.reset();
      if (failure.note().code == messages::counters_busy.code)
        gpu.retry_ns = monotonic_ns() + cupti::retry_when_busy.count();
    }
  }

  SessionState& session_;
  const cupti::Library& library_;
  const Duration interval_;
  std::atomic<bool> left_out_a_device_ = false;

  Mutex mutex_;
  std::map<int64_t, SampledGpu> gpus_ GUARDED_BY(mutex_);
  bool described_ GUARDED_BY(mutex_) = false;
  bool has_sampled_ GUARDED_BY(mutex_) = false;
  bool finished_ GUARDED_BY(mutex_) = false;
  int64_t next_read_ns_ GUARDED_BY(mutex_) = 0;
  uint32_t phase_at_last_read_ GUARDED_BY(mutex_) = 0;
};

}  // namespace

std::unique_ptr<Source> make_pm_sampling(SessionState& session) {
  const CounterSettings& settings = session.settings.counters;
  if (!session.library || !settings.sampling_interval || settings.any_for_launches())
    return nullptr;
  return std::make_unique<PmSampling>(session, *session.library, *settings.sampling_interval);
}

}  // namespace gpuprofile::capture
