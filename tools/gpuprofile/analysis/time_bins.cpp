#include "analysis/time_bins.h"

#include <algorithm>

namespace gpuprofile::tool {

void TimeBins::add(Total from_ns, Total to_ns, Total amount) {
  if (to_ns <= from_ns) return;
  end_ns_ = std::max(end_ns_, to_ns);
  while (to_ns > Total{bin_count} << shift_) widen();
  const double density = amount == to_ns - from_ns ? 1 : ratio(amount, to_ns - from_ns);
  while (from_ns < to_ns) {
    const Total bin = from_ns >> shift_;
    const Total next_ns = std::min((bin + 1) << shift_, to_ns);
    bins_[static_cast<size_t>(bin)] +=
        density * static_cast<double>(static_cast<int64_t>(next_ns - from_ns));
    from_ns = next_ns;
  }
}

void TimeBins::widen() {
  for (size_t bin = 0; bin < bin_count; ++bin)
    bins_[bin] = 2 * bin < bin_count ? bins_[2 * bin] + bins_[(2 * bin) + 1] : 0;
  ++shift_;
}

// A bin goes whole to the part that it starts in, so a part in which nothing happened stays 0.
std::vector<double> TimeBins::in_parts(size_t parts, Total until_ns) const {
  std::vector<double> amounts(parts);
  for (size_t bin = 0; bin < bin_count && Total{bin} << shift_ < until_ns; ++bin)
    amounts[static_cast<size_t>((Total{bin} << shift_) * parts / until_ns)] += bins_[bin];
  return amounts;
}

}  // namespace gpuprofile::tool
