// The union of intervals, such as the time in which a GPU ran anything.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <limits>

#include "text/units.h"

namespace gpuprofile::tool {

/// From `from` up to `to`, which is not less.
struct Stretch {
  Total from = 0;
  Total to = 0;

  Total length() const { return to - from; }
  auto operator<=>(const Stretch&) const = default;
};

/// Takes intervals in the order of their starts, and so needs no memory for them.
class IntervalUnion {
 public:
  /// Returns the part of the interval that no earlier one covers.
  Stretch add(Total from, Total to) {
    from = std::max(from, end_);
    end_ = std::max(from, to);
    length_ += end_ - from;
    return {from, end_};
  }

  Total length() const { return length_; }
  Total end() const { return end_; }

 private:
  Total length_ = 0;
  Total end_ = Total{std::numeric_limits<int64_t>::min()} * 2;
};

/// How much is covered by at least one of these pairs of a start and an end, in any order.
Total length_of_union(auto intervals) {
  std::ranges::sort(intervals);
  IntervalUnion all;
  for (const auto& [from, to] : intervals) all.add(from, to);
  return all.length();
}

/// For how long a GPU computed, for how long it moved data, and for how long it did both at once.
struct Overlap {
  Total compute_ns = 0;
  Total transfer_ns = 0;
  Total both_ns = 0;
};

/// Adds one GPU's work to an Overlap, in the order of its start.
class OverlapWalk {
 public:
  void add(Overlap& totals, bool transfers, Total from_ns, Total to_ns) {
    const Stretch added = (transfers ? transfer_ : compute_).add(from_ns, to_ns);
    const Total other_until_ns = (transfers ? compute_ : transfer_).end();
    (transfers ? totals.transfer_ns : totals.compute_ns) += added.length();
    totals.both_ns += std::clamp(other_until_ns, added.from, added.to) - added.from;
  }

 private:
  IntervalUnion compute_;
  IntervalUnion transfer_;
};

}  // namespace gpuprofile::tool
