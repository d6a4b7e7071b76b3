// Whether a run has become slower than a limit allows.
#pragma once

#include <cmath>
#include <vector>

#include "analysis/compare/comparison.h"

namespace gpuprofile::tool {

/// Something that grew by more than the limit.
struct Excess {
  /// Null for the total.
  const Change* change = nullptr;
  Shift shift;
};

struct Gate {
  /// 0.05 for 5%.
  double limit = 0;
  std::vector<Excess> failures;
  /// Those that noise may explain. They fail nothing.
  std::vector<Excess> doubts;

  bool passed() const { return failures.empty(); }
};

/// The result points into `comparison`.
inline Gate gate_of(const Comparison& comparison, double limit) {
  // A kernel must add this much of what the whole run may, so that the trivial fail no build.
  constexpr double least_part = 0.1;
  const double least_ns = least_part * limit * comparison.usual.before_ns;

  Gate gate{.limit = limit};
  const auto judge = [&](const Change* change, const Shift& shift) {
    if (shift.change() <= limit) return;
    (shift.is_real() ? gate.failures : gate.doubts).push_back({change, shift});
  };
  // Strays can fail a run, but those of the old one must not hide growth in the rest.
  const Shift& usual = comparison.usual;
  const Shift whole = comparison.with_strays();
  const auto fails = [&](const Shift& shift) { return shift.change() > limit && shift.is_real(); };
  const bool by_strays = !fails(usual) || (comparison.strays_count() && fails(whole));
  judge(nullptr, by_strays && whole.change() > limit ? whole : usual);
  for (const Change& change : comparison.changes) {
    // Longer launches are no loss where there are that many fewer.
    const Shift all = change.in_all();
    const std::optional<Shift> launch = change.per_launch();
    if (launch && all.growth_ns() >= least_ns && all.change() > limit) judge(&change, *launch);
  }

  return gate;
}

}  // namespace gpuprofile::tool
