#include "input/integrity/repeat_finder.h"

#include <algorithm>

namespace gpuprofile::tool {

bool RepeatFinder::is_repeat(Fingerprint fingerprint, FingerprintLists& lists) {
  if (position_ < lists.size(process_)) {
    if (matches_in_step(fingerprint, lists)) return true;
    hold_rest_of_list(lists);
  }
  if (unmatched_ > 0 && matches_out_of_step(fingerprint)) return true;
  lists.append(process_, fingerprint);
  ++position_;
  return false;
}

bool RepeatFinder::matches_in_step(Fingerprint fingerprint, FingerprintLists& lists) {
  if (upcoming_.empty()) {
    upcoming_ = lists.some_from(process_, position_);
    std::ranges::reverse(upcoming_);
  }
  if (upcoming_.back() != fingerprint) return false;
  upcoming_.pop_back();
  if (upcoming_.empty()) upcoming_.shrink_to_fit();
  ++position_;
  return true;
}

void RepeatFinder::hold_rest_of_list(FingerprintLists& lists) {
  upcoming_ = std::vector<Fingerprint>();
  const auto held = std::ssize(out_of_step_);
  out_of_step_.reserve(out_of_step_.size() + lists.size(process_) - position_);
  while (position_ < lists.size(process_)) {
    for (const Fingerprint fingerprint : lists.some_from(process_, position_)) {
      out_of_step_.push_back({.fingerprint = fingerprint});
      ++position_;
      ++unmatched_;
    }
  }
  std::sort(out_of_step_.begin() + held, out_of_step_.end());
  std::inplace_merge(out_of_step_.begin(), out_of_step_.begin() + held, out_of_step_.end());
}

bool RepeatFinder::matches_out_of_step(Fingerprint fingerprint) {
  const auto found = std::lower_bound(out_of_step_.begin(), out_of_step_.end(),
                                      OutOfStep{.fingerprint = fingerprint});
  if (found == out_of_step_.end() || found->fingerprint != fingerprint) return false;
  found->matched = true;
  if (--unmatched_ == 0) out_of_step_ = std::vector<OutOfStep>();
  return true;
}

}  // namespace gpuprofile::tool
