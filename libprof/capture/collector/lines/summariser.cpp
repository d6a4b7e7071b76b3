#include "capture/collector/lines/summariser.h"

#include <algorithm>
#include <utility>

namespace gpuprofile::capture {

Summariser::Summariser(const Settings& settings, Log& log, int64_t epoch_ns)
    : settings_(settings), log_(log), epoch_ns_(epoch_ns), since_ns_(monotonic_ns()) {}

void Summariser::add(const Subject& subject, const cupti::Activity& activity) {
  launched_since_tick_ = true;
  Tally& tally = tallies_[subject];
  tally.add(activity.gpu_ns(), activity.bytes);
  tally.add_grid(int64_t{activity.grid[0]} * activity.grid[1] * activity.grid[2]);
  if (activity.timed()) devices_[activity.device].add(activity.start_ns, activity.end_ns);
}

void Summariser::add_untraced(const Request& request) {
  launched_since_tick_ = true;
  estimator_.add_untraced(request);
}

void Summariser::tick(int64_t settled_ns) {
  // Past this, behind a kernel that runs on and on, its share of the busy time is given up.
  constexpr size_t max_unsettled = 1U << 21U;
  const int64_t now_ns = monotonic_ns();
  for (auto& [number, busy] : devices_)
    busy.settle(busy.unsettled() > max_unsettled ? now_ns : settled_ns);
  estimator_.settle(settled_ns);
  if (has_gone_quiet(now_ns) || now_ns - since_ns_ >= settings_.log.interval.count()) write(false);
}

/// A program that has stopped launching may be about to be killed. But one that pauses in each step
/// must not get lines for each.
bool Summariser::has_gone_quiet(int64_t now_ns) {
  using namespace std::chrono_literals;
  if (std::exchange(launched_since_tick_, false)) quiet_since_ns_ = now_ns;
  const Duration quiet(now_ns - quiet_since_ns_);
  if (quiet_since_ns_ == 0 || quiet < (now_ns >= next_early_ns_ ? 800ms : 10s)) return false;
  quiet_since_ns_ = 0;
  next_early_ns_ = now_ns + settings_.log.interval.count();
  return true;
}

void Summariser::write(bool settle_all) {
  const int64_t now_ns = monotonic_ns();
  std::map<int64_t, int64_t> traced_ns = total_ns_by_device();
  estimator_.estimate(tallies_);
  std::map<int64_t, int64_t> total_ns = total_ns_by_device();

  std::vector<int64_t> histogram;
  for (const auto& [subject, tally] : tallies_) {
    Summary line = tally.line(subject, histogram);
    if (line.count == 0) continue;
    line.start_ns = since_ns_ - epoch_ns_;
    line.span_ns = now_ns - since_ns_;
    log_.write(line);
    if (line.kind != OperationKind::kernel) continue;
    kernels_ += line.count;
    estimated_kernels_ += line.estimated.value_or(0);
  }
  for (auto& [number, busy] : devices_) {
    if (settle_all) busy.settle(INT64_MAX);
    write_interval(number, total_ns[number] - traced_ns[number], now_ns);
  }
  tallies_.clear();
  since_ns_ = now_ns;
}

std::map<int64_t, int64_t> Summariser::total_ns_by_device() const {
  std::map<int64_t, int64_t> totals;
  for (const auto& [subject, tally] : tallies_)
    totals[subject.device.value_or(-1)] += tally.total_ns();
  return totals;
}

void Summariser::write_interval(int64_t number, int64_t estimated_ns, int64_t now_ns) {
  BusyTime& busy = devices_.at(number);
  BusyTime::Stretch stretch = busy.take();
  if (estimated_ns > 0) {
    const int64_t busy_ns =
        stretch.busy_ns +
        static_cast<int64_t>(static_cast<double>(estimated_ns) * busy.unhidden_share());
    stretch = {since_ns_, now_ns, std::min(busy_ns, now_ns - since_ns_)};
  }
  if (stretch.busy_ns == 0) return;
  log_.write(Interval{number, stretch.start_ns - epoch_ns_, stretch.end_ns - stretch.start_ns,
                      stretch.busy_ns, estimated_ns > 0});
}

}  // namespace gpuprofile::capture
