// Consecutive launches of one context, among which are those whose instructions are sampled.
#pragma once

#include <optional>
#include <set>

#include "capture/sources/counters/batch.h"
#include "capture/sources/counters/shared.h"
#include "cupti/counters/pc_sampler.h"

namespace gpuprofile::capture {

/// Samples do not say which launch they are of, so sampling starts and stops around each. Opening
/// and closing cost fifty times as much as that. So a batch also takes launches that are not due,
/// and only times them, for about as long as it would take to open another.
class SourceBatch final : public Batch {
 public:
  SourceBatch(SharedCounting& shared, cupti::Context context, int device)
      : shared_(shared), context_(context), device_(device) {}
  ~SourceBatch() override;

  bool is_open() const override { return sampler_.has_value(); }
  bool is_due() const override { return monotonic_ns() >= due_ns_; }

  void begin(const Candidate& launch) override;
  void end(const Candidate& launch, bool launched) override;
  void close() override;

 private:
  void linger();
  void sample_less_often(const Candidate& overflowed);

  SharedCounting& shared_;
  cupti::Context context_;
  int device_;
  std::optional<cupti::PcSampler> sampler_;
  int64_t due_ns_ = 0;
  std::set<const KnownKernel*> sampled_;
  /// The launch that is being sampled.
  std::optional<LaunchKey> under_way_;
};

}  // namespace gpuprofile::capture
