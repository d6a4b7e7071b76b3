#include "capture/sources/counters/counter_batch.h"

#include <algorithm>

#include "capture/sources/counters/messages.h"

namespace gpuprofile::capture {
namespace {

/// Larger batches are no faster, and take hundreds of megabytes.
constexpr size_t max_launches = 64;
constexpr Duration max_age = std::chrono::seconds(1);

}  // namespace

// With room for one range more, a kernel that we did not see shows even in a full batch.
CounterBatch::CounterBatch(SharedCounting& shared, cupti::Context context, int device,
                           const metrics::Plan& plan, bool replay, PassSpreader* spread)
    : shared_(shared),
      plan_(plan),
      replay_(replay),
      spread_(spread),
      profiler_(shared.library, context, device, *plan.schedule,
                {.max_ranges = max_launches + 1, .replay = replay}) {}

CounterBatch::~CounterBatch() {
  give_up(Uncounted::unavailable);
  if (spread_ != nullptr) spread_->abandon();
}

bool CounterBatch::is_due() const {
  const Duration age(monotonic_ns() - opened_ns_);
  return launches_.size() >= max_launches || age >= std::min(shared_.settings.log.flush, max_age);
}

void CounterBatch::begin(const Candidate& /*launch*/) {
  if (open_) return;
  profiler_.start();
  open_ = true;
  opened_ns_ = monotonic_ns();
}

void CounterBatch::end(const Candidate& launch, bool launched) {
  if (!launched) return;
  launches_.push_back(launch.key);
  if (spread_ != nullptr) spread_->add(launch.sighting);
}

void CounterBatch::close() {
  if (!std::exchange(open_, false)) return;
  profiler_.stop();
  if (spread_ == nullptr) return read(launches_.size());
  if (spread_->in_last_pass()) {
    read(spread_->launches_in_first_pass());
  } else {
    give_up(Uncounted::spread);
  }
  spread_->end_pass();
}

void CounterBatch::read(size_t expected_ranges) {
  const std::vector ranges = profiler_.take();
  shared_.has_outcome = true;
  // Ranges are only numbered, so with one too many or too few none can be trusted.
  if (ranges.size() != expected_ranges) {
    shared_.tell_once(messages::uncounted_mismatch(
        {std::to_string(ranges.size()), std::to_string(expected_ranges)}));
    give_up(Uncounted::mismatch);
  }
  for (size_t i = 0; i < launches_.size(); ++i) {
    shared_.ledger.counted(launches_[i], plan_.read(ranges[i]));
  }
  launches_.clear();
}

void CounterBatch::give_up(Uncounted why) {
  if (replay_ && !launches_.empty()) shared_.tell_once(messages::replayed_times_lost());
  for (const LaunchKey& launch : launches_) shared_.ledger.not_counted(launch, why);
  launches_.clear();
}

}  // namespace gpuprofile::capture
