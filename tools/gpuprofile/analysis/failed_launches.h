// Launches that the driver refused.
#pragma once

#include <compare>
#include <map>
#include <string>

#include "model/catalog.h"
#include "model/instances.h"

namespace gpuprofile::tool {

struct FailedLaunch {
  /// Or the call, for a graph or a copy.
  std::string name;
  std::string error;
  std::optional<Extent> grid;
  std::optional<Extent> block;
  OptionalInt smem_dynamic;
  bool is_kernel = false;
  auto operator<=>(const FailedLaunch&) const = default;
};

class FailedLaunches {
 public:
  static constexpr size_t max_distinct = 1000;

  void add(const Ids& ids, const Call& call) {
    if (call.kind != CallType::launch || call.error.empty()) return;
    counts_[{.name = std::string(call.kernel.empty() ? call.name : call.kernel),
             .error = std::string(call.error),
             .grid = call.grid,
             .block = call.block,
             .smem_dynamic = call.smem_dynamic,
             .is_kernel = !call.kernel.empty()}]
        .add(Instance{call.start_ns, length_of(call.cpu_ns), ids.process}, 1, ids.origin);
    if (counts_.size() > max_distinct) counts_.erase(std::prev(counts_.end()));
  }

  /// Each failure weighs 1, so a total is a count.
  const std::map<FailedLaunch, Occurrences>& counts() const { return counts_; }

 private:
  std::map<FailedLaunch, Occurrences> counts_;
};

}  // namespace gpuprofile::tool
