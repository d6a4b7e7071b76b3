// Whether launches are being logged just now.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

#include "base/mutex.h"
#include "capture/wakeup.h"
#include "cupti/tracer.h"
#include "settings/settings.h"

namespace gpuprofile::capture {

/// Any thread may use it. The window is open while tracing has been started, the chosen range (if
/// any) is open, and no other profiler has CUPTI.
///
/// CUPTI starts recording as the window opens, but stops only at `wind_down`. A graph that runs
/// again after CUPTI has stopped writes over the times of its last traced launch, so that launch
/// must have been delivered by then, or be one that is not wanted.
class Window {
 public:
  /// `record` tells CUPTI. Only one call of it runs at a time. `clock` is read under the lock.
  Window(const TraceSettings& settings, std::function<void(const cupti::Recording&)> record,
         int64_t (*clock)() = monotonic_ns)
      : settings_(settings),
        record_(std::move(record)),
        clock_(clock),
        in_range_(settings.range.empty()) {
    graphs_may_run_.raise();
  }

  /// Counts the changes, so it is odd while the window is open.
  uint32_t phase() const { return phase_.load(std::memory_order_relaxed); }
  bool is_open() const { return phase() % 2 == 1; }
  bool ever_opened() const { return phase() > 0; }
  static bool was_open_between(uint32_t phase, uint32_t later) {
    return phase % 2 == 1 || later != phase;
  }

  /// Whether the work of a call made now is wanted: the window is open, and CUPTI is not exhausted.
  bool wants_work() const { return wants_work_.load(std::memory_order_relaxed); }
  const std::atomic<bool>& wants_work_flag() const { return wants_work_; }
  /// When tracing was last started, or the chosen range first opened after that. Else 0.
  int64_t started_ns() const { return started_ns_; }

  void set_started(bool started) { change(&Window::started_, started); }
  void set_in_range(bool in_range) { change(&Window::in_range_, in_range); }
  void set_available(bool available) { change(&Window::available_, available); }
  /// For good: CUPTI must record nothing more, though calls are still noted.
  void exhaust();
  /// Before a graph's launch. After `exhaust`, waits until CUPTI has stopped, for at most 5 s.
  void admit_graph() {
    if (!graphs_may_run_.raised()) wait_until_stopped();
  }
  /// Before the window opens: CUPTI is to record nothing, though work is wanted as usual.
  void forbid_tracing();
  void allow_tracing() { change(&Window::tracing_allowed_, true); }
  /// Whether `forbid_tracing` was called, so that launches without records are to be expected.
  bool was_tracing_forbidden() const { return was_forbidden_; }
  /// Whether CUPTI is to go on tracing kernels while the window is closed. Their records are
  /// dropped.
  void trace_kernels_throughout(bool wanted) { change(&Window::throughout_, wanted); }
  /// Unified memory can only be watched once the driver has started.
  void set_driver_started() { change(&Window::driver_started_, true); }

  /// A call made now may leave a record. This is true from just before the window opens.
  bool is_recording() const { return recording_; }
  /// CUPTI is recording work that is not wanted, and is to stop.
  bool is_winding_down() const { return unwanted_since_ns_ != 0; }
  /// That began before `delivered_ns`.
  bool may_wind_down(int64_t delivered_ns) const {
    return is_winding_down() && unwanted_since_ns_ <= delivered_ns;
  }
  /// Stops it, if so.
  void wind_down(int64_t delivered_ns);
  /// For another profiler's sake: stops all recording.
  void switch_off();

 private:
  void change(bool Window::* condition, bool value);
  bool keeps_tracing_kernels() const REQUIRES(mutex_) {
    return throughout_ && available_ && !exhausted_;
  }
  void record(bool work) REQUIRES(mutex_);
  void wait_until_stopped();

  const TraceSettings& settings_;
  std::function<void(const cupti::Recording&)> record_;
  int64_t (*clock_)();

  // Read at every launch, and so kept apart from anything that is often written.
  alignas(64) std::atomic<uint32_t> phase_ = 0;
  std::atomic<bool> wants_work_ = false;
  std::atomic<bool> recording_ = false;
  Wakeup graphs_may_run_;
  std::atomic<int64_t> started_ns_ = 0;
  std::atomic<int64_t> unwanted_since_ns_ = 0;
  std::atomic<bool> was_forbidden_ = false;

  /// No callback that CUPTI may run inside `record_` takes this lock.
  alignas(64) Mutex mutex_;
  bool started_ GUARDED_BY(mutex_) = false;
  bool in_range_ GUARDED_BY(mutex_);
  bool available_ GUARDED_BY(mutex_) = false;
  bool exhausted_ GUARDED_BY(mutex_) = false;
  bool throughout_ GUARDED_BY(mutex_) = false;
  bool driver_started_ GUARDED_BY(mutex_) = false;
  bool tracing_allowed_ GUARDED_BY(mutex_) = true;
  /// Switching this on crashes CUPTI once a graph has been traced by its nodes, so it is on from
  /// the start and is never switched on again.
  bool whole_graphs_ GUARDED_BY(mutex_) = settings_.graphs == GraphDetail::whole;
};

}  // namespace gpuprofile::capture
