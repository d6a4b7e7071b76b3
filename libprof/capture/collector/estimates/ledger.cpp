#include "capture/collector/estimates/ledger.h"

namespace gpuprofile::capture {

void DeviceLedger::add_busy(int64_t start_ns, int64_t end_ns) {
  if (end_ns > start_ns) busy_.add(start_ns, end_ns);
}

void DeviceLedger::extend(int64_t start_ns, int64_t end_ns) {
  if (from_ns_ == 0) from_ns_ = start_ns;
  if (!has_written_) from_ns_ = std::min(from_ns_, start_ns);
  until_ns_ = std::max(until_ns_, end_ns);
}

int64_t DeviceLedger::reconcile(const Uncertainty& uncertainty, int64_t& unknown_ns) {
  const bool late = period_.lateness_ns > 0;
  const double excess_ns =
      static_cast<double>(std::abs(period_.lateness_ns) - period_.slack_ns) - uncertainty.bias_ns;
  if (excess_ns <= 0) return 0;
  // Work cannot have taken longer than there was time for, however sure its estimate seemed.
  const double shared_ns = late ? std::min(excess_ns, 3 * uncertainty.deviation_ns()) : excess_ns;
  if (late) unknown_ns = static_cast<int64_t>(excess_ns - shared_ns);

  const auto weight_of = [&](const Timing& timing) {
    const auto ns = static_cast<double>(timing.booked.others_ns);
    return late ? timing.variance() : std::min(timing.variance(), ns * ns);
  };
  double weights = 0;
  for (const Model* model : models_) {
    for (const auto& timing : model->booked()) weights += weight_of(*timing);
  }
  int64_t change_ns = 0;
  for (const Model* model : models_) {
    for (const auto& timing : model->booked()) {
      if (timing->booked.others == 0 || weights == 0) continue;
      const auto share_ns = static_cast<int64_t>(shared_ns * weight_of(*timing) / weights);
      const int64_t ns = late ? share_ns : -std::min(share_ns, timing->booked.others_ns);
      timing->booked.others_ns += ns;
      change_ns += ns;
    }
  }
  return change_ns;
}

std::optional<Interval> DeviceLedger::close_period(int64_t settled_ns, const Model::Take& take) {
  Uncertainty uncertainty;
  for (const Model* model : models_) {
    for (const auto& timing : model->booked()) uncertainty += timing->uncertainty();
  }
  int64_t unknown_ns = 0;
  const int64_t change_ns = reconcile(uncertainty, unknown_ns);

  // Work that waited for room on the GPU, beside another stream's, seems to events to be running.
  const double unhidden = busy_.unhidden_share();
  const bool has_launches = !models_.empty();
  for (Model* model : std::exchange(models_, {}))
    model->close_period(settled_ns, 1 - unhidden, take);

  const int64_t end_ns = std::max(from_ns_, std::min(until_ns_, settled_ns));
  const int64_t span_ns = end_ns - from_ns_;
  const auto extra_ns = static_cast<double>(std::exchange(period_, {}).overflow_ns + change_ns);
  // The work's totals run a little ahead of the interval, and what does not fit goes to the next.
  const int64_t work_ns =
      busy_.take().busy_ns + static_cast<int64_t>(extra_ns * unhidden) + carried_ns_;
  const int64_t busy_ns = std::clamp<int64_t>(work_ns, 0, span_ns);
  constexpr int64_t most_carried_ns = 50'000'000;
  carried_ns_ = std::clamp(work_ns - busy_ns, -most_carried_ns, most_carried_ns);
  unknown_ns = std::min(unknown_ns, span_ns - busy_ns);
  if (span_ns == 0 || (busy_ns + unknown_ns == 0 && !has_launches)) return {};

  // How much streams overlapped is worked out from when their calls were made, and not measured.
  const auto busy = static_cast<double>(busy_ns);
  uncertainty.bias_ns = std::min(uncertainty.bias_ns * unhidden, busy) + busy * (1 - unhidden) / 2;
  has_written_ = true;
  return Interval{.start_ns = std::exchange(from_ns_, end_ns),
                  .span_ns = span_ns,
                  .busy_ns = busy_ns,
                  .estimated = true,
                  .error_ns = uncertainty.error_ns(),
                  .bias_ns = static_cast<int64_t>(uncertainty.bias_ns),
                  .unknown_ns = unless_zero(unknown_ns)};
}

}  // namespace gpuprofile::capture
