// How far transfers ran beside kernels, rather than by turns with them.
#pragma once

#include <algorithm>

#include "analysis/timeline/event.h"

namespace gpuprofile::tool {

struct CopyOverlap {
  Total compute_ns = 0;
  Total transfer_ns = 0;
  Total both_ns = 0;
  /// How often a transfer followed a kernel.
  int64_t turns = 0;

  /// Takes one device's work in the order of its start.
  class Walk {
   public:
    explicit Walk(CopyOverlap& totals) : totals_(totals) {}

    void add(const Event& work) {
      const bool transfers = work.kind == EventKind::transfer;
      if (!transfers && !work.computes()) return;
      Total& own_until = transfers ? transfer_until_ns_ : compute_until_ns_;
      const Total other_until = transfers ? compute_until_ns_ : transfer_until_ns_;
      const Total from_ns = std::max<Total>(work.start_ns, own_until);
      own_until = std::max(work.end_ns(), own_until);
      (transfers ? totals_.transfer_ns : totals_.compute_ns) += own_until - from_ns;
      totals_.both_ns += std::max<Total>(std::min(own_until, other_until) - from_ns, 0);
      totals_.turns += transfers && computed_last_ ? 1 : 0;
      computed_last_ = !transfers;
    }

   private:
    CopyOverlap& totals_;
    Total compute_until_ns_ = Event::never;
    Total transfer_until_ns_ = Event::never;
    bool computed_last_ = false;
  };
};

}  // namespace gpuprofile::tool
