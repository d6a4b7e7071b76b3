#include "analysis/copy_totals.h"

#include <algorithm>

namespace gpuprofile::tool {

std::optional<double> CopySummary::bytes_per_second() const {
  constexpr double ns_per_second = 1e9;
  if (rated_ns == 0) return std::nullopt;
  return ratio(rated_bytes, rated_ns) * ns_per_second;
}

void CopyTotals::add_transfer(const Operation& operation, OptionalInt bytes) {
  CopySummary& copy = entry(copies_, operation.name);
  if (copy.times.count() == 0) copy.name = operation.name;
  const OptionalInt ns = measured_ns(operation);
  copy.times.add(ns);
  if (!bytes || *bytes < 0) return;
  copy.bytes = copy.bytes.value_or(0) + *bytes;
  if (!ns) return;
  copy.rated_bytes += *bytes;
  copy.rated_ns += *ns;
}

void CopyTotals::add(ProcessId /*process*/, const Summary& summary) {
  if ((summary.kind != OperationKind::copy && summary.kind != OperationKind::memset) ||
      summary.count < 1)
    return;
  CopySummary& copy = entry(copies_, summary.name);
  copy.name = summary.name;
  copy.times.add(summary);
  if (!summary.bytes || *summary.bytes < 0) return;
  copy.bytes = copy.bytes.value_or(0) + *summary.bytes;
  // The line does not say how many of its bytes belong to copies that have no time.
  if (timed_count(summary) < summary.count) return;
  copy.rated_bytes += *summary.bytes;
  copy.rated_ns += summary.total_ns.value_or(0);
}

std::vector<const CopySummary*> CopyTotals::sorted() const {
  std::vector<const CopySummary*> list;
  list.reserve(copies_.size());
  for (const auto& [name, copy] : copies_) list.push_back(&copy);
  std::ranges::stable_sort(list, std::greater{},
                           [](const CopySummary* copy) { return copy->times.total_ns(); });
  return list;
}

Total CopyTotals::total_ns() const {
  Total total = 0;
  for (const auto& [name, copy] : copies_) total += copy.times.total_ns();
  return total;
}

}  // namespace gpuprofile::tool
