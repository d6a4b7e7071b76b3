// Small operators that run one after another, each reading what the one before has just written.
#pragma once

#include <utility>

#include "analysis/timeline/event.h"

namespace gpuprofile::tool {

/// Takes one device's work in the order of its start. Joined into one kernel, a chain is taken to
/// last as long as its longest member, and the time of the others is the saving.
class Chains {
 public:
  explicit Chains(Occurrences& savings) : savings_(savings) {}

  void add(const Event& work) {
    if (work.trait != Trait::fusable) return finish();
    if (length_ == max_length) finish();
    if (length_++ == 0) {
      from_ns_ = work.start_ns;
      longest_ = work;
      return;
    }
    to_ns_ = work.end_ns();
    const Event shorter =
        work.length_ns > longest_.length_ns ? std::exchange(longest_, work) : work;
    saved_ns_ += shorter.length_ns;
    savings_.origins.add(shorter.origin, shorter.length_ns);
  }

  void finish() {
    if (std::exchange(length_, 0) < 2) return;
    savings_.Instances::add(Instance{from_ns_, saturated(to_ns_ - from_ns_), longest_.process},
                            saturated(std::exchange(saved_ns_, 0)));
  }

 private:
  /// A loop may hold nothing else, and no compiler joins all of its rounds.
  static constexpr int max_length = 16;

  Occurrences& savings_;
  int length_ = 0;
  int64_t from_ns_ = 0;
  Total to_ns_ = 0;
  Event longest_;
  Total saved_ns_ = 0;
};

}  // namespace gpuprofile::tool
