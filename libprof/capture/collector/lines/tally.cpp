#include "capture/collector/lines/tally.h"

#include <algorithm>

namespace gpuprofile::capture {
namespace {

int64_t scaled(int64_t amount, double factor) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative, and lround is in libm.
  return static_cast<int64_t>(static_cast<double>(amount) * factor + 0.5);
}

}  // namespace

void Tally::add(OptionalInt gpu_ns, int64_t bytes) {
  bytes_ += bytes;
  ++(gpu_ns ? timed_ : untimed_);
  if (!gpu_ns) return;
  total_ns_ += *gpu_ns;
  min_ns_ = std::min(min_ns_, *gpu_ns);
  max_ns_ = std::max(max_ns_, *gpu_ns);
  histogram_.add(*gpu_ns);
}

void Tally::add_like(const Tally& model, double times) {
  const int64_t count = scaled(model.timed_, times);
  if (count == 0) return;
  const double factor = static_cast<double>(count) / static_cast<double>(model.timed_);
  timed_ += count;
  estimated_ += count;
  total_ns_ += scaled(model.total_ns_, factor);
  bytes_ += scaled(model.bytes_, factor);
  min_ns_ = std::min(min_ns_, model.min_ns_);
  max_ns_ = std::max(max_ns_, model.max_ns_);
  // The running sum is what is rounded, so that the buckets add up to the count.
  int64_t below = 0;
  for (const Histogram::Bucket& bucket : model.histogram_.buckets()) {
    histogram_.add(bucket.value, scaled(below + bucket.count, factor) - scaled(below, factor));
    below += bucket.count;
  }
}

void Tally::add_unknown(int64_t count) { untimed_ += count; }

Summary Tally::line(const Subject& subject, std::vector<int64_t>& histogram) const {
  histogram.clear();
  for (const Histogram::Bucket& bucket : histogram_.buckets())
    histogram.insert(histogram.end(), {bucket.value, bucket.count});
  Summary summary{.kind = subject.kind,
                  .name = subject.name,
                  .symbol = subject.symbol,
                  .device = subject.device,
                  .count = timed_ + untimed_,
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
    summary.min_ns = min_ns_;
    summary.max_ns = max_ns_;
  }
  return summary;
}

}  // namespace gpuprofile::capture
