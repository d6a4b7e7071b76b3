#include "model/durations.h"

namespace gpuprofile::tool {

void Durations::add(const Summary& summary) {
  if (summary.count < 1) return;
  count_ += summary.count;
  const int64_t timed = timed_count(summary);
  if (timed == 0) return;

  const int64_t total_ns = summary.total_ns.value_or(0);
  const int64_t mean_ns = total_ns / timed;
  timed_ += timed;
  estimated_ += std::clamp<int64_t>(summary.estimated.value_or(0), 0, timed);
  total_ns_ += total_ns;
  error_.add(summary);
  widen(summary.min_ns.value_or(mean_ns));
  widen(summary.max_ns.value_or(mean_ns));
  if (summary.histogram.size() < 2) histogram_.add(mean_ns, timed);
  for (size_t at = 0; at + 1 < summary.histogram.size(); at += 2) {
    histogram_.add(summary.histogram[at], summary.histogram[at + 1]);
  }
}

void Durations::merge(const Durations& other) {
  count_ += other.count_;
  timed_ += other.timed_;
  estimated_ += other.estimated_;
  total_ns_ += other.total_ns_;
  error_.merge(other.error_);
  for (const OptionalInt ns : {other.min_ns_, other.max_ns_}) {
    if (ns) widen(*ns);
  }
  histogram_.merge(other.histogram_);
}

}  // namespace gpuprofile::tool
