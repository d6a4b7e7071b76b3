#include "capture/collector/lines/summariser.h"

#include <algorithm>
#include <utility>

namespace gpuprofile::capture {
namespace {

/// Digits are most of a checkpoint's size once it is compressed.
int64_t to_three_digits(int64_t number) {
  int64_t unit = 1;
  while (number / unit >= 1000) unit *= 10;
  return (number + unit / 2) / unit * unit;
}

void set_row(std::vector<int64_t>& list, size_t row, int64_t number) {
  if (number == 0) return;
  list.resize(std::max(list.size(), row + 1));
  list[row] = number;
}

}  // namespace

Summariser::Summariser(const Settings& settings, Log& log, int64_t epoch_ns)
    : settings_(settings),
      log_(log),
      epoch_ns_(epoch_ns),
      since_ns_(monotonic_ns()),
      next_checkpoint_ns_(since_ns_ + checkpoint_interval.count()) {}

void Summariser::add(const Subject& subject, const cupti::Activity& activity) {
  launched_since_tick_ = changed_since_checkpoint_ = true;
  Tally& tally = tallies_[subject];
  tally.add(activity.gpu_ns(), activity.bytes);
  tally.add_grid(int64_t{activity.grid[0]} * activity.grid[1] * activity.grid[2]);
  if (activity.timed()) devices_[activity.device].add(activity.start_ns, activity.end_ns);
}

void Summariser::add(const Subject& subject, const Tally& tally) {
  changed_since_checkpoint_ = true;
  tallies_[subject].merge(tally);
}

void Summariser::tick(int64_t settled_ns) {
  // Past this, behind a kernel that runs on and on, its share of the busy time is given up.
  constexpr size_t max_unsettled = 1U << 21U;
  const int64_t now_ns = monotonic_ns();
  for (auto& [number, busy] : devices_)
    busy.settle(busy.unsettled() > max_unsettled ? now_ns : settled_ns);
  if (has_gone_quiet(now_ns) || now_ns - since_ns_ >= settings_.log.interval.count()) {
    write_summaries();
  } else if (is_due(next_checkpoint_ns_, checkpoint_interval, now_ns)) {
    write_checkpoint();
  }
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

void Summariser::write_now() {
  for (auto& [number, busy] : devices_) busy.settle(INT64_MAX);
  write_summaries();
}

void Summariser::write_summaries() {
  add_totals_();
  const int64_t now_ns = monotonic_ns();
  for (const auto& [subject, tally] : std::exchange(tallies_, {}))
    write_summary(subject, tally, now_ns);
  write_intervals();
  since_ns_ = now_ns;
  next_checkpoint_ns_ = now_ns + checkpoint_interval.count();
  changed_since_checkpoint_ = false;
}

void Summariser::write_summary(const Subject& subject, const Tally& tally, int64_t now_ns) {
  std::vector<int64_t> histogram;
  Summary line = tally.line(subject, histogram);
  if (line.count == 0) return;
  line.start_ns = since_ns_ - epoch_ns_;
  line.span_ns = now_ns - since_ns_;
  line.row = rows_.try_emplace(subject, std::ssize(rows_)).first->second;
  log_.write(line);
  if (line.kind != OperationKind::kernel) return;
  kernels_ += line.count;
  estimated_kernels_ += line.estimated.value_or(0);
}

void Summariser::write_checkpoint() {
  add_totals_();
  write_intervals();
  if (!std::exchange(changed_since_checkpoint_, false)) return;
  const int64_t now_ns = monotonic_ns();
  Checkpoint checkpoint{since_ns_ - epoch_ns_, now_ns - since_ns_};
  std::erase_if(tallies_, [&](const auto& entry) {
    const auto& [subject, tally] = entry;
    // A subject's first summary says what its row is about.
    const bool is_new = !rows_.contains(subject);
    if (is_new) write_summary(subject, tally, now_ns);
    return is_new;
  });

  std::vector<int64_t> histogram;
  for (const auto& [subject, tally] : tallies_) {
    const Summary line = tally.line(subject, histogram);
    const auto row = static_cast<size_t>(rows_.at(subject));
    const int64_t total_ns = line.total_ns.value_or(0);
    set_row(checkpoint.counts, row, line.count);
    set_row(checkpoint.untimed_counts, row, line.untimed.value_or(0));
    set_row(checkpoint.byte_counts, row, line.bytes.value_or(0));
    if (total_ns == 0) continue;
    set_row(checkpoint.totals_us, row, to_three_digits((total_ns + 500) / 1000));
    // Rounded up, with room for the rounding of the total.
    set_row(checkpoint.error_percents, row,
            (line.error_ns.value_or(0) + total_ns / 200 + 500) * 100 / total_ns + 1);
  }
  if (!checkpoint.counts.empty()) log_.write(checkpoint);
}

void Summariser::write_intervals() {
  for (auto& [number, busy] : devices_) {
    const BusyTime::Stretch stretch = busy.take();
    if (stretch.busy_ns == 0) continue;
    log_.write(Interval{number, stretch.start_ns - epoch_ns_, stretch.end_ns - stretch.start_ns,
                        stretch.busy_ns});
  }
}

}  // namespace gpuprofile::capture
