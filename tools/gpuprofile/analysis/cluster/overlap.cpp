#include "analysis/cluster/overlap.h"

#include <algorithm>
#include <limits>

namespace gpuprofile::tool {
namespace {

/// The union of stretches that come in the order of their starts.
class GrowingUnion {
 public:
  /// Returns by how much the union grew.
  Total add(const Overlap::Stretch& stretch) {
    const Total from = std::max<Total>(stretch.start_ns, until_);
    until_ = std::max(from, Total{stretch.start_ns} + stretch.gpu_ns);
    return until_ - from;
  }

 private:
  Total until_ = std::numeric_limits<int64_t>::min();
};

}  // namespace

void Overlap::add(const Stretch& stretch) {
  if (stretch.communicates) {
    processes_.try_emplace(stretch.process);
    in_order_.add(stretch);
  } else {
    compute_.add(stretch);
  }
}

void Overlap::finish() {
  if (!processes_.empty()) {
    compute_.drain([&](const Stretch& stretch) {
      if (processes_.contains(stretch.process)) in_order_.add(stretch);
    });
  }
  compute_ = {};

  Coverage* coverage = nullptr;
  Stretch previous{};
  GrowingUnion compute;
  GrowingUnion communication;
  GrowingUnion either;
  in_order_.drain([&](const Stretch& next) {
    if (coverage == nullptr || next.process != previous.process || next.device != previous.device) {
      coverage = &processes_[next.process];
      compute = communication = either = {};
    }
    previous = next;
    const Total grown = (next.communicates ? communication : compute).add(next);
    (next.communicates ? coverage->communication_ns : coverage->compute_ns) += grown;
    coverage->overlap_ns += grown - either.add(next);
  });
}

Coverage Overlap::of(ProcessId process) const {
  const auto found = processes_.find(process);
  return found == processes_.end() ? Coverage{} : found->second;
}

}  // namespace gpuprofile::tool
