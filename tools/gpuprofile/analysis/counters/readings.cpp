#include "analysis/counters/readings.h"

#include <cmath>

#include "base/text.h"

namespace gpuprofile::tool {
namespace {

/// Totals and shares are the same whether they are taken by SM or by an SM's four parts.
std::string canonical_counter(std::string_view name) {
  std::string lower = lower_case(name);
  if (lower.starts_with("smsp__")) lower.replace(0, 4, "sm");
  return lower;
}

}  // namespace

Readings::Readings(std::span<const CombinedCounter> counters) {
  for (const CombinedCounter& counter : counters) {
    if (!std::isfinite(counter.per_launch) || counter.per_launch < 0) continue;
    counters_.emplace(canonical_counter(counter.name), &counter);
    if (counter.expression.empty()) continue;
    counters_.emplace(canonical_counter(counter.expression), &counter);
  }
}

const CombinedCounter* Readings::find(Names names) const {
  for (const std::string_view name : names) {
    const auto found = counters_.find(canonical_counter(name));
    if (found != counters_.end()) return found->second;
  }
  return nullptr;
}

MaybeNumber Readings::mean(Names names) const {
  const CombinedCounter* counter = find(names);
  return counter != nullptr ? MaybeNumber(counter->mean) : std::nullopt;
}

MaybeNumber Readings::share(Names names) const { return quotient(mean(names), 100); }

MaybeNumber Readings::per_launch(Names names) const {
  const CombinedCounter* counter = find(names);
  return counter != nullptr ? MaybeNumber(counter->per_launch) : std::nullopt;
}

MaybeNumber Readings::per_second(Names names) const {
  const CombinedCounter* counter = find(names);
  return counter != nullptr ? counter->per_second : std::nullopt;
}

MaybeNumber quotient(MaybeNumber part, MaybeNumber whole) {
  if (!part || !whole || !std::isfinite(*part / *whole)) return std::nullopt;
  return *part / *whole;
}

MaybeNumber sum_of(MaybeNumber one, MaybeNumber other) {
  if (!one && !other) return std::nullopt;
  return one.value_or(0) + other.value_or(0);
}

}  // namespace gpuprofile::tool
