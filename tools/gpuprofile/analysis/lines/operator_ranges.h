// The work that was launched inside the NVTX range of one of PyTorch's operators.
#pragma once

#include <ranges>

#include "analysis/lines/work_by_origin.h"
#include "model/operator_range.h"

namespace gpuprofile::tool {

class OperatorRanges {
 public:
  /// Further ones count as no operator.
  static constexpr size_t max_operators = 2000;
  /// Of one operator. Further ones are in its total only.
  static constexpr size_t max_shapes = 256;
  static constexpr size_t max_text_bytes = 256;

  struct Tally {
    OriginWork work;
    ByName<OriginWork> by_shapes;
  };

  /// Work counts for the innermost operator alone, so that the totals are flat.
  template <GpuWork R>
  void add(const Ids& ids, const R& operation) {
    for (const std::string_view range : std::views::reverse(operation.ranges)) {
      if (const auto found = operator_of_range(range))
        return add_to(*found, ids.name->id, {.count = 1, .gpu_ns = length_of(operation.gpu_ns)});
    }
  }
  void merge(const OperatorRanges& other);

  const ByName<Tally>& operators() const { return operators_; }
  /// The same work, by its kernel or copy.
  const NameMap<OriginWork>& by_kernel() const { return by_kernel_; }

 private:
  void add_to(const OperatorRange& range, NameId kernel, const OriginWork& work);

  ByName<Tally> operators_;
  NameMap<OriginWork> by_kernel_;
};

}  // namespace gpuprofile::tool
