#include "analysis/timeline/idle_time.h"

#include <algorithm>

namespace gpuprofile::tool {

void IdleTime::add(const Gap& gap) {
  totals_ += gap.causes;
  totals_[Cause::unknown] -= gap.untraced_ns;
  untraced_ns_ += gap.untraced_ns;
  unseen_ns_ += gap.unseen_ns;
  own_ns_ += gap.own_ns;
  if (gap.queued) queued_ns_ += gap.causes[Cause::launch];
  if (gap.causes[Cause::launch] > 0)
    by_origin_[gap.after.origin][Cause::launch] += gap.causes[Cause::launch];
  for (const auto& [cause, origin, ns] : gap.shares) by_origin_[origin][cause] += ns;
  habits_.add(gap);
  if (gap.untraced_ns == 0) keep_if_long(gap);
}

void IdleTime::keep_if_long(const Gap& gap) {
  const auto rank = [](const Gap& each) {
    return std::tuple(-each.length_ns, each.start_ns, each.after.device, each.after.name);
  };
  if (longest_.size() == max_longest) {
    if (gap.length_ns < longest_.back().length_ns || rank(gap) >= rank(longest_.back())) return;
    longest_.pop_back();
  }
  longest_.insert(std::ranges::upper_bound(longest_, rank(gap), {}, rank), gap);
}

}  // namespace gpuprofile::tool
