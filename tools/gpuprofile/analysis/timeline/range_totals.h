// The GPU's time in each range.
#pragma once

#include <map>
#include <vector>

#include "analysis/timeline/event.h"

namespace gpuprofile::tool {

struct RangeTotal {
  /// How often the range was opened, and for how long in all.
  int64_t count = 0;
  Total cpu_ns = 0;
  /// These take in the ranges inside it.
  int64_t operations = 0;
  Total gpu_ns = 0;
  /// Of `gpu_ns`: launched by another thread while this range was open.
  Total inferred_ns = 0;
  /// The GPU time of each origin's work that is in this range and in none inside it.
  IdMap<OriginId, Total> own_ns;
};

class RangeTotals {
 public:
  /// Takes one process's events in the order of their launch.
  class Walk {
   public:
    Walk(RangeTotals& totals, RangeTree& tree, OptionalInt main_thread)
        : totals_(totals), tree_(tree), main_thread_(main_thread) {}

    void open(const Event& range);
    /// Adds the work to its range, and returns that: one borrowed from another thread, if the work
    /// was done on that thread's behalf.
    RangeId attribute(const Event& work);

   private:
    struct Open {
      Total end_ns;
      RangeId id;
    };

    bool works_for_others(const Event& work) const;
    RangeId lent_at(int64_t time_ns, uint32_t borrower);

    RangeTotals& totals_;
    RangeTree& tree_;
    OptionalInt main_thread_;
    /// By thread, innermost last. A thread is here from its first range.
    std::map<uint32_t, std::vector<Open>> open_;
    std::map<std::pair<RangeId, RangeId>, RangeId> grafts_;
  };

  /// Once, after the last walk.
  void sum_up(const RangeTree& tree);
  /// The root's figures are those of all work.
  const RangeTotal& operator[](RangeId id) const { return totals_[id]; }
  /// Those that were opened or hold work, by GPU time, descending.
  std::vector<RangeId> children(const RangeTree& tree, RangeId id) const;

 private:
  RangeTotal& at(RangeId id);

  std::vector<RangeTotal> totals_;
};

}  // namespace gpuprofile::tool
