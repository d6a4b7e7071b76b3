// What the user's list of counters comes to on one chip. Needs no GPU.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cupti/counters/schedule.h"
#include "metrics/expression.h"
#include "record/records.h"
#include "settings/settings.h"

namespace gpuprofile::metrics {

inline constexpr size_t max_counters = 5000;

struct PlannedCounter {
  Counter description;
  Expression value;
  std::optional<Expression> weight;
};

/// One launch's counters. What was not measured is left out. The names belong to the plan.
struct Reading {
  std::vector<CounterValue> counters;
  std::vector<CounterValue> weights;
  /// The kernel's time as the counting hardware saw it.
  OptionalInt gpu_ns;
};

struct Plan {
  std::vector<PlannedCounter> counters;
  /// One for each entry of the list that was left out.
  std::vector<Note> notes;
  /// Null if no counter is left.
  std::unique_ptr<cupti::Schedule> schedule;

  /// `values` has one for each of the schedule's metrics.
  Reading read(std::span<const double> values) const;
};

/// A wrong entry is left out, with a note. Throws Failure if the chip's catalogue cannot be had.
Plan make_plan(const CounterSettings& settings, const cupti::Library& library,
               const std::string& chip);

}  // namespace gpuprofile::metrics
