#include "analysis/copy_totals.h"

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

void CopyTotals::merge(const CopyTotals& other) {
  for (const auto& [name, more] : other.copies_) {
    CopySummary& copy = copies_[name];
    copy.name = name;
    copy.times.merge(more.times);
    if (more.bytes) copy.bytes = copy.bytes.value_or(0) + *more.bytes;
    copy.rated_bytes += more.rated_bytes;
    copy.rated_ns += more.rated_ns;
  }
}

}  // namespace gpuprofile::tool
