// A kernel's counters, found by what they measure rather than by how the user spelled them.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "analysis/counter_totals.h"
#include "model/by_name.h"

namespace gpuprofile::tool {

using MaybeNumber = std::optional<double>;

/// Each function takes names that all measure one thing, and goes by the first that was counted.
/// A negative value can only come from a damaged log, and counts as not measured.
class Readings {
 public:
  using Names = std::initializer_list<std::string_view>;

  /// `counters` must outlast it.
  explicit Readings(std::span<const CombinedCounter> counters);

  /// For a ratio.
  MaybeNumber mean(Names names) const;
  /// For a percentage: from 0 to 1.
  MaybeNumber share(Names names) const;
  /// For a count. Two counters may have been on for different numbers of launches.
  MaybeNumber per_launch(Names names) const;
  /// For a count, over the time of the launches that were counted.
  MaybeNumber per_second(Names names) const;

  /// By lower-case name, and by expression.
  const ByName<const CombinedCounter*>& all() const { return counters_; }

 private:
  const CombinedCounter* find(Names names) const;

  ByName<const CombinedCounter*> counters_;
};

/// Empty if either is, or if `whole` is 0.
MaybeNumber quotient(MaybeNumber part, MaybeNumber whole);
/// Of those that were measured.
MaybeNumber sum_of(MaybeNumber one, MaybeNumber other);

}  // namespace gpuprofile::tool
