#include "capture/collector/lines/tally.h"

#include <algorithm>

namespace gpuprofile::capture {

void Tally::add(OptionalInt gpu_ns, int64_t bytes) {
  bytes_ += bytes;
  ++(gpu_ns ? timed_ : untimed_);
  if (!gpu_ns) return;
  total_ns_ += *gpu_ns;
  min_ns_ = std::min(min_ns_, *gpu_ns);
  max_ns_ = std::max(max_ns_, *gpu_ns);
  histogram_.add(*gpu_ns);
}

void Tally::add_estimate(int64_t count, int64_t total_ns) {
  if (count == 0) return;
  timed_ += count;
  estimated_ += count;
  total_ns_ += total_ns;
  min_ns_ = std::min(min_ns_, total_ns / count);
  max_ns_ = std::max(max_ns_, (total_ns + count - 1) / count);
  histogram_.add(total_ns / count, count);
}

void Tally::merge(const Tally& other) {
  timed_ += other.timed_;
  untimed_ += other.untimed_;
  estimated_ += other.estimated_;
  total_ns_ += other.total_ns_;
  min_ns_ = std::min(min_ns_, other.min_ns_);
  max_ns_ = std::max(max_ns_, other.max_ns_);
  bytes_ += other.bytes_;
  add_grid(other.max_blocks_);
  uncertainty_ += other.uncertainty_;
  histogram_.merge(other.histogram_);
}

Summary Tally::line(const Subject& subject, std::vector<int64_t>& histogram) const {
  histogram.clear();
  for (const Histogram::Bucket& bucket : histogram_.buckets())
    histogram.insert(histogram.end(), {bucket.value, bucket.count});
  Summary summary{.kind = subject.kind,
                  .name = subject.name,
                  .symbol = subject.symbol,
                  .device = subject.device,
                  .count = count(),
                  .untimed = unless_zero(untimed_),
                  .estimated = unless_zero(estimated_),
                  .bytes = unless_zero(bytes_),
                  .max_blocks = unless_zero(max_blocks_),
                  .histogram = histogram};
  if (const std::optional<Build>& build = subject.build) {
    summary.block = build->block;
    summary.variant = build->variant;
    summary.regs = build->regs;
    summary.smem_static = build->smem_static;
    summary.smem_dynamic = build->smem_dynamic;
  }
  if (timed_ > 0) {
    summary.total_ns = total_ns_;
    summary.error_ns = unless_zero(uncertainty_.error_ns());
    summary.bias_ns = unless_zero(static_cast<int64_t>(uncertainty_.bias_ns));
    summary.min_ns = min_ns_;
    summary.max_ns = max_ns_;
  }
  return summary;
}

}  // namespace gpuprofile::capture
