// The count and GPU time of the work that came from each stack.
#pragma once

#include <span>
#include <vector>

#include "model/catalog.h"
#include "model/durations.h"
#include "model/spill/spilling_sorter.h"

namespace gpuprofile::tool {

struct OriginWork {
  Total count = 0;
  Total gpu_ns = 0;
  /// Of `gpu_ns`.
  Total estimated_ns = 0;

  OriginWork& operator+=(const OriginWork& more) {
    return *this = {count + more.count, gpu_ns + more.gpu_ns, estimated_ns + more.estimated_ns};
  }
};

class WorkByOrigin {
 public:
  template <GpuWork R>
  void add(const Ids& ids, const R& operation) {
    OriginWork& work = totals_[ids.origin];
    ++work.count;
    work.gpu_ns += length_of(operation.gpu_ns);
  }
  void add(const Ids& ids, const Summary& summary);
  void add(const Ids& ids, const StackTotal& total);
  void merge(const WorkByOrigin& other);
  /// Once, after the last record. It divides each summary among its `stack_total` lines.
  void divide_summaries(const Origins& origins);

  /// Together they are all kernels, copies, memsets and whole graphs.
  const IdMap<OriginId, OriginWork>& totals() const { return totals_; }
  /// The origins of the work that a log gives this name.
  std::span<const OriginId> origins_named(std::string_view name) const;

 private:
  /// A `summary` or a `stack_total` line. Each process has to be scaled by itself, and a site has
  /// too many processes to keep their lines in memory.
  struct Line {
    ProcessId process;
    NameId name;
    /// Empty for a summary, which so comes first.
    OptionalInt stack;
    OriginId origin;
    int64_t count;
    int64_t ns;
    bool estimated;
    auto operator<=>(const Line&) const = default;
  };
  class Division;

  IdMap<OriginId, OriginWork> totals_;
  SpillingSorter<Line> lines_{size_t{1} << 20};
  std::map<std::string_view, std::vector<OriginId>> by_name_;
};

}  // namespace gpuprofile::tool
