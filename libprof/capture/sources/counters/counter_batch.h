// Consecutive counted launches of one context, read together.
#pragma once

#include <vector>

#include "capture/sources/counters/batch.h"
#include "capture/sources/counters/shared.h"
#include "capture/sources/counters/spread.h"
#include "cupti/counters/range_profiler.h"

namespace gpuprofile::capture {

/// Starting and stopping the profiler costs up to 25 times as much as a counted launch, so it stays
/// on for as long as the batch is open.
class CounterBatch final : public Batch {
 public:
  /// With a `spread`, each batch is one of its passes.
  CounterBatch(SharedCounting& shared, cupti::Context context, int device,
               const metrics::Plan& plan, bool replay, PassSpreader* spread);
  ~CounterBatch() override;

  bool is_open() const override { return open_; }
  /// Full, or as old as the log's flush interval.
  bool is_due() const override;

  void begin(const Candidate& launch) override;
  void end(const Candidate& launch, bool launched) override;
  void close() override;

 private:
  void read(size_t expected_ranges);
  void give_up(Uncounted why);

  SharedCounting& shared_;
  const metrics::Plan& plan_;
  bool replay_;
  PassSpreader* spread_;
  cupti::RangeProfiler profiler_;
  bool open_ = false;
  int64_t opened_ns_ = 0;
  std::vector<LaunchKey> launches_;
};

}  // namespace gpuprofile::capture
