#include "analysis/counters/shares.h"

#include <algorithm>
#include <vector>

#include "record/shares.h"

namespace gpuprofile::tool {
namespace {

using Reasons = std::vector<std::string_view>;

/// A log may have no `counter` line for a metric.
Counter definition_of(const CombinedCounter& counter) {
  return {.unit = counter.unit,
          .expression = counter.expression.empty() ? counter.name : counter.expression};
}

/// The stall reasons whose percentages the counter adds up. Empty if it is anything else.
Reasons reasons_in(const CombinedCounter& counter) {
  constexpr std::string_view plus = " + ";
  std::string_view rest = counter.expression.empty() ? counter.name : counter.expression;
  Reasons reasons;
  while (!rest.empty()) {
    const std::string_view metric = rest.substr(0, rest.find(plus));
    if (stall_reason_of(metric).empty() || !metric.ends_with(".pct")) return {};
    reasons.push_back(stall_reason_of(metric));
    rest.remove_prefix(std::min(rest.size(), metric.size() + plus.size()));
  }
  return reasons;
}

bool overlap(std::string_view reason, std::string_view other) {
  return reason == other || subdivides(reason, other) || subdivides(other, reason);
}

/// Takes each reason once, though an old name and a metric may both have it.
double stalled_percent(std::span<CombinedCounter* const> stalls) {
  Reasons taken;
  double percent = 0;
  for (const CombinedCounter* stall : stalls) {
    const Reasons reasons = reasons_in(*stall);
    if (std::ranges::find_first_of(reasons, taken, overlap) != reasons.end()) continue;
    taken.insert(taken.end(), reasons.begin(), reasons.end());
    percent += stall->mean;
  }
  return percent;
}

void fit_stalls(std::span<CombinedCounter> counters) {
  std::vector<CombinedCounter*> stalls;
  for (CombinedCounter& counter : counters) {
    if (!reasons_in(counter).empty()) stalls.push_back(&counter);
  }
  // Of two that overlap, the greater goes into the sum.
  std::ranges::stable_sort(stalls, std::greater{}, &CombinedCounter::mean);
  // Shares of different launches have no common whole.
  std::erase_if(stalls, [launches = stalls.empty() ? 0 : stalls.front()->launches](
                            const CombinedCounter* stall) { return stall->launches != launches; });
  const double excess = stalled_percent(stalls) / 100;
  if (excess <= 1) return;
  for (CombinedCounter* stall : stalls) {
    for (double* figure : {&stall->value, &stall->mean, &stall->per_launch}) *figure /= excess;
  }
}

}  // namespace

void fit_shares_to_their_whole(std::span<CombinedCounter> counters) {
  fit_stalls(counters);
  for (CombinedCounter& counter : counters) {
    if (counter.combine == Combine::sum) continue;
    const double ceiling = ceiling_of(definition_of(counter));
    for (double* figure : {&counter.value, &counter.mean, &counter.per_launch})
      *figure = std::min(*figure, ceiling);
  }
}

}  // namespace gpuprofile::tool
