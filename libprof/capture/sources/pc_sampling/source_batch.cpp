#include "capture/sources/pc_sampling/source_batch.h"

#include "capture/sources/pc_sampling/messages.h"

namespace gpuprofile::capture {

SourceBatch::~SourceBatch() {
  if (under_way_) shared_.ledger.not_counted(*under_way_, Uncounted::unavailable);
}

void SourceBatch::linger() {
  due_ns_ = monotonic_ns() + Duration(std::chrono::milliseconds(150)).count();
}

// A budget pays for few batches, so each samples all the kernels that come, once.
void SourceBatch::begin(const Candidate& launch) {
  const bool opens = !sampler_;
  if (opens) sampler_.emplace(shared_.library, context_, device_, shared_.period_cycles);
  const bool is_new = sampled_.insert(launch.kernel).second;
  if (!launch.sighting.due) {
    if (!is_new || !shared_.source_chooser.has_budget()) return;
    shared_.source_chooser.give_turn(launch.sighting);
  }
  sampler_->start();
  under_way_ = launch.key;
  if (opens) linger();
}

void SourceBatch::end(const Candidate& launch, bool launched) {
  // With this many, a line's share is known to within half a point.
  constexpr int64_t enough_samples = 50'000;
  if (!under_way_ || !sampler_) return shared_.ledger.counted(launch.key, {});
  std::optional taken = sampler_->stop();
  under_way_.reset();
  if (!shared_.source_chooser.has_budget()) linger();
  if (!taken) return sample_less_often(launch);
  if (!launched) return;
  std::vector<cupti::PcSample>& samples = taken->samples;
  std::erase_if(samples, [](const cupti::PcSample& sample) {
    return cupti::is_profilers_kernel(sample.function);
  });
  int64_t count = 0;
  for (const cupti::PcSample& sample : samples) count += sample.count;
  // A few are of the code that times the launch.
  constexpr uint64_t few_samples = 500;
  std::vector<PcSamples> places = shared_.code.places_of(samples);
  if (count == 0 && taken->unattributed > few_samples) {
    shared_.tell_once(messages::source_unattributed({launch.kernel->name}));
    places.push_back({.gap = SourceGap::unattributed});
  }
  if (count >= enough_samples) shared_.source_chooser.needs_no_more(launch.sighting);
  shared_.has_outcome = true;
  shared_.ledger.sampled(launch.key, std::move(places));
}

void SourceBatch::close() {
  const int64_t began_ns = monotonic_ns();
  sampler_.reset();
  sampled_.clear();
  shared_.charge(Duration(monotonic_ns() - began_ns));
}

void SourceBatch::sample_less_often(const Candidate& overflowed) {
  constexpr int64_t longest_period = int64_t{1} << 30U;
  shared_.period_cycles = std::min(16 * shared_.period_cycles, longest_period);
  shared_.session.mailbox.post(messages::source_buffer_full(
      {overflowed.kernel->name, std::to_string(shared_.period_cycles)}));
  shared_.ledger.not_counted(overflowed.key, Uncounted::unread);
  shared_.source_chooser.refund(overflowed.sighting);
  close();
}

}  // namespace gpuprofile::capture
