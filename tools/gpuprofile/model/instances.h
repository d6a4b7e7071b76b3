// How long the instances of something that recurs took, with one of each length as an example.
#pragma once

#include <algorithm>
#include <bit>
#include <compare>
#include <vector>

#include "model/origin_times.h"
#include "model/processes.h"

namespace gpuprofile::tool {

/// On its process's own clock.
struct Instance {
  int64_t start_ns = 0;
  int64_t span_ns = 0;
  ProcessId process{};
  auto operator<=>(const Instance&) const = default;
};

/// Empty if the operation has no place on a timeline.
inline std::optional<Instance> instance_of(ProcessId process, const Operation& work) {
  if (!is_placed(work)) return std::nullopt;
  return Instance{*work.start_ns, *work.gpu_ns, process};
}

/// The order in which they are added makes no difference.
class Instances {
 public:
  /// `ns` is the part of the instance that counts.
  void add(const std::optional<Instance>& instance, int64_t ns) {
    if (ns > 0) add({.place = place_of(ns), .count = 1, .ns = ns, .earliest = instance});
  }
  void merge(const Instances& other) {
    for (const Bin& bin : other.bins_) add(bin);
  }

  int64_t count() const { return count_; }
  Total total_ns() const { return total_ns_; }
  /// The length that so many percent of them do not exceed, within an eighth. 0 if there is none.
  Total percentile_ns(int percent) const {
    return count_ == 0 ? 0 : bin_at(percent).ns / bin_at(percent).count;
  }
  /// Half of the time is in longer ones.
  std::optional<Instance> typical() const {
    Total seen_ns = 0;
    const auto bin = std::ranges::find_if(
        bins_, [&](const Bin& each) { return 2 * (seen_ns += each.ns) >= total_ns_; });
    return bin == bins_.end() ? std::nullopt : bin->earliest;
  }

 private:
  struct Bin {
    int place = 0;
    int64_t count = 0;
    Total ns = 0;
    std::optional<Instance> earliest;
  };

  /// Eight bins for each doubling.
  static int place_of(int64_t ns) {
    const auto bits = static_cast<uint64_t>(ns);
    const int shift = std::max(static_cast<int>(std::bit_width(bits)) - 4, 0);
    return (8 * shift) + static_cast<int>(bits >> shift);
  }

  void add(const Bin& more) {
    count_ += more.count;
    total_ns_ += more.ns;
    const auto bin = std::ranges::lower_bound(bins_, more.place, {}, &Bin::place);
    if (bin == bins_.end() || bin->place != more.place) {
      bins_.insert(bin, more);
      return;
    }
    bin->count += more.count;
    bin->ns += more.ns;
    if (more.earliest && (!bin->earliest || more.earliest < bin->earliest))
      bin->earliest = more.earliest;
  }

  const Bin& bin_at(int percent) const {
    Total seen = 0;
    return *std::ranges::find_if(bins_, [&](const Bin& bin) {
      seen += bin.count;
      return 100 * seen >= Total{percent} * count_;
    });
  }

  std::vector<Bin> bins_;
  int64_t count_ = 0;
  Total total_ns_ = 0;
};

/// Instances, and the same time by the origins that it is credited to.
struct Occurrences : Instances {
  OriginTimes origins;

  void add(const std::optional<Instance>& instance, int64_t ns, OriginId origin) {
    Instances::add(instance, ns);
    origins.add(origin, ns);
  }
  void merge(const Occurrences& other) {
    Instances::merge(other);
    origins.merge(other.origins);
  }
};

}  // namespace gpuprofile::tool
