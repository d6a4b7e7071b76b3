#include "capture/control/window.h"

#include <utility>

#include "sink/quiet_thread.h"

namespace gpuprofile::capture {

void Window::change(bool Window::* condition, bool value) {
  const Lock lock(mutex_);
  const bool kept_tracing = keeps_tracing_kernels();
  if (std::exchange(this->*condition, value) == value) return;
  if (!started_) started_ns_ = 0;
  if (started_ && in_range_ && started_ns_ == 0) started_ns_ = clock_();
  const bool open = started_ && in_range_ && available_;
  const bool wanted = open && !exhausted_;
  if (wanted) {
    unwanted_since_ns_ = 0;
  } else if (wants_work_ || (kept_tracing && !keeps_tracing_kernels())) {
    unwanted_since_ns_ = clock_();
  }
  // First, so that each call that is noted as wanted gets its record.
  if (available_) record(wanted || is_winding_down());
  wants_work_ = wanted;
  if (open != is_open()) ++phase_;
}

void Window::exhaust() {
  change(&Window::exhausted_, true);
  const Lock lock(mutex_);
  if (recording_) graphs_may_run_.lower();
}

void Window::forbid_tracing() {
  const Lock lock(mutex_);
  was_forbidden_ = true;
  tracing_allowed_ = false;
  whole_graphs_ = false;
}

void Window::wait_until_stopped() {
  // Not for ever, as the work that CUPTI waits for may itself be waiting for this launch.
  if (!graphs_may_run_.wait(std::chrono::seconds(5))) graphs_may_run_.raise();
}

void Window::wind_down(int64_t delivered_ns) {
  const Lock lock(mutex_);
  if (!may_wind_down(delivered_ns)) return;
  unwanted_since_ns_ = 0;
  record(false);
}

void Window::switch_off() {
  const Lock lock(mutex_);
  unwanted_since_ns_ = 0;
  whole_graphs_ = false;
  record(false);
}

void Window::record(bool work) {
  // CUPTI may start a thread.
  const SignalsBlocked blocked;
  const bool kernels = work || keeps_tracing_kernels();
  if (kernels) recording_ = true;
  const bool traced = work && tracing_allowed_;
  record_({.kernels = kernels && tracing_allowed_,
           .copies = traced && settings_.copies,
           .whole_graphs = whole_graphs_,
           .migrations = traced && driver_started_ && settings_.migrations});
  recording_ = kernels;
  if (!kernels) graphs_may_run_.raise();
}

}  // namespace gpuprofile::capture
