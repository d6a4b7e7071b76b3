// Which records of one copy of a process's log have been counted from another copy.
#pragma once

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
  bool is_repeat(Fingerprint fingerprint, FingerprintLists& lists);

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

  bool matches_in_step(Fingerprint fingerprint, FingerprintLists& lists);
  void hold_rest_of_list(FingerprintLists& lists);
  bool matches_out_of_step(Fingerprint fingerprint);

  ProcessId process_;
  /// The list before this index is this copy's own, or matched, or in `out_of_step_`.
  size_t position_ = 0;
  /// The list from `position_` on, for a stretch, and backwards.
  std::vector<Fingerprint> upcoming_;
  std::vector<OutOfStep> out_of_step_;
  size_t unmatched_ = 0;
};

}  // namespace gpuprofile::tool
