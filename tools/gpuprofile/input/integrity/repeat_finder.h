// Which records of one copy of a process's log have been counted from another copy.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "input/integrity/fingerprint_lists.h"

namespace gpuprofile::tool {

/// One for each copy. Copies may be partial, overlap, differ in order, and be read in turns: what
/// is counted is their union. A record that one copy holds twice counts twice.
///
/// A copy in the same order as the list is compared in step with it, which takes no memory. From
/// its first difference on, the rest of the list is held sorted.
class RepeatFinder {
 public:
  explicit RepeatFinder(ProcessId process) : process_(process) {}

  /// Unless it is a repeat, it is added to the process's list.
  bool is_repeat(Fingerprint fingerprint, FingerprintLists& lists) {
    if (position_ < lists.size(process_)) {
      if (matches_in_step(fingerprint, lists)) return true;
      hold_rest_of_list(lists);
    }

    if (unmatched_ > 0 && matches_out_of_step(fingerprint)) return true;
    lists.append(process_, fingerprint);
    ++position_;
    return false;
  }

 private:
  struct [[gnu::packed]] OutOfStep {
    Fingerprint fingerprint = 0;
    bool matched = false;

    bool operator<(const OutOfStep& other) const {
      // Those that are matched first, since they are marked from the front.
      return fingerprint != other.fingerprint ? fingerprint < other.fingerprint
                                              : matched && !other.matched;
    }
  };

  bool matches_in_step(Fingerprint fingerprint, FingerprintLists& lists) {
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

  void hold_rest_of_list(FingerprintLists& lists) {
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

  bool matches_out_of_step(Fingerprint fingerprint) {
    const auto found = std::lower_bound(out_of_step_.begin(), out_of_step_.end(),
                                        OutOfStep{.fingerprint = fingerprint});
    if (found == out_of_step_.end() || found->fingerprint != fingerprint) return false;
    found->matched = true;
    if (--unmatched_ == 0) out_of_step_ = std::vector<OutOfStep>();
    return true;
  }

  ProcessId process_;
  /// The list before this index is this copy's own, or matched, or in `out_of_step_`.
  size_t position_ = 0;
  /// The list from `position_` on, for a stretch, and backwards.
  std::vector<Fingerprint> upcoming_;
  std::vector<OutOfStep> out_of_step_;
  size_t unmatched_ = 0;
};

}  // namespace gpuprofile::tool
