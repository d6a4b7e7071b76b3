// What changed between two runs, told from noise and from a difference in their length.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/compare/matching.h"

namespace gpuprofile::tool {

/// A time in both runs.
struct Shift {
  double before_ns = 0;
  double after_ns = 0;
  /// The standard error of their difference.
  double error_ns = 0;

  double growth_ns() const { return after_ns - before_ns; }
  /// 0.05 for 5% more. Empty if there was no time before.
  std::optional<double> change() const;
  /// The largest difference that chance explains.
  double noise_ns() const;
  /// The same, in the terms of `change`.
  std::optional<double> noise() const;
  bool is_real() const;
  /// Adds a part whose error is independent.
  void add(const Shift& part);
};

/// For one launch.
struct CounterShift {
  std::string name;
  std::string unit;
  double before = 0;
  double after = 0;

  std::optional<double> change() const;
  bool is_real() const;
};

enum class Trend : uint8_t { same, slower, faster, more, fewer, added, gone };
constexpr auto words_of(Trend /*any*/) {
  using enum Trend;
  return std::to_array<EnumWord<Trend>>({{same, "same"},
                                         {slower, "slower"},
                                         {faster, "faster"},
                                         {more, "more"},
                                         {fewer, "fewer"},
                                         {added, "new"},
                                         {gone, "gone"}});
}

struct Change : Match {
  Timings timings;
  /// How many launches the old run would have had at the new one's length.
  double expected_count = 0;
  Trend verdict = Trend::same;
  /// Those that both runs have.
  std::vector<CounterShift> counters;

  /// Empty unless both runs timed it.
  std::optional<Shift> per_launch() const;
  /// Of all launches, at the new run's length.
  Shift in_all() const;
  /// Of the launches that `in_all` leaves out.
  Shift of_strays() const;
  /// In time, count or counters.
  bool differs() const;
};

/// How many times as long the new run is.
struct RunLength {
  double ratio = 1;
  /// "steps" or "launches".
  std::string_view by;
  /// What the counts of launches suggest, if too little of the time bears it out.
  std::optional<double> doubted_ratio;
};

struct Comparison {
  RunLength length;
  /// The time of all kernels, copies and graphs, at the new run's length, without strays.
  Shift usual;
  Shift strays;
  /// Largest effect first.
  std::vector<Change> changes;

  Shift with_strays() const;
  /// Whether the strays change the picture that `usual` gives.
  bool strays_count() const;
  /// The figure that stands for the whole run.
  Shift total() const { return strays_count() ? with_strays() : usual; }
};

Comparison compare_runs(const Profile& before, const Profile& after,
                        std::span<const Pairing> pairings);

}  // namespace gpuprofile::tool
