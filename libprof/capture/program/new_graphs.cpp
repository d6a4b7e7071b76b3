#include "capture/program/new_graphs.h"

#include <algorithm>

namespace gpuprofile::capture {

bool NewGraphs::wants_work(const void* graph) {
  constexpr size_t max_remembered = 1U << 16U;
  const Lock lock(mutex_);
  if (traced_.contains(graph)) return window_.wants_work();
  if (!window_.wants_work() && allowance_ > Duration::zero()) {
    window_.set_rest_interrupted(true);
    interrupting_ = true;
  }
  if (!window_.wants_work()) return false;
  if (traced_.size() == max_remembered) traced_.clear();
  traced_.insert(graph);
  return true;
}

void NewGraphs::tick(Duration passed) {
  const Lock lock(mutex_);
  const auto change = duration_cast<Duration>(passed * (interrupting_ ? share_ - 1 : share_));
  allowance_ = std::clamp(allowance_ + change, -full_allowance, full_allowance);
  if (!interrupting_) return;
  window_.set_rest_interrupted(false);
  interrupting_ = window_.is_winding_down();
}

}  // namespace gpuprofile::capture
