// The time, shape and counters of each kernel, over all of its launches in all processes.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/counter_totals.h"
#include "analysis/kernel_needs.h"
#include "model/by_name.h"
#include "model/catalog.h"
#include "model/durations.h"

namespace gpuprofile::tool {

struct Shape {
  std::optional<Extent> grid;
  std::optional<Extent> block;
  auto operator<=>(const Shape&) const = default;
};

/// What a launch takes of an SM. Triton and XLA compile one name many times, with these fixed in
/// each variant.
struct KernelBuild {
  OptionalInt threads;
  OptionalInt regs;
  OptionalInt smem_bytes;
  /// Of `smem_bytes`.
  OptionalInt smem_static;
  auto operator<=>(const KernelBuild&) const = default;
};

KernelBuild build_sampled_in(const PcSamples& record);

struct KernelSummary {
  /// No other kernel has it.
  std::string name;
  /// As in the log.
  std::string base_name;
  std::string symbol;
  /// Only if it is one of several variants that share the symbol.
  std::optional<KernelBuild> build;
  /// The name, if no `symbol` line gave one.
  std::string signature;
  Durations times;
  /// Of the longest launch that has one.
  Shape shape;
  bool shape_varies = false;
  KernelNeeds needs;
  /// Launches whose time counting disturbed.
  int64_t disturbed = 0;
  std::vector<CombinedCounter> counters;
  /// The longest launch that has counters.
  CountedLaunch counted;
};

class KernelTotals {
 public:
  void add(const Ids& ids, const Kernel& launch);
  void add(const Ids& ids, const Summary& summary);
  void add(ProcessId process, const Symbol& symbol);
  void add(ProcessId process, const Counter& counter) { meanings_.add(process, counter); }
  void add(ProcessId process, const Device& device) { meanings_.add(process, device); }
  void merge(const KernelTotals& other);
  void finish();

  /// By total time, descending.
  std::span<const KernelSummary> sorted() const { return sorted_; }
  /// The `name` of a kernel, or its `base_name` if that stands for several variants.
  std::string name_of(const Name& kernel) const;
  /// The kernel of just that name, or else those whose name or signature matches it as a glob.
  std::vector<const KernelSummary*> matching(std::string_view pattern) const;
  int64_t launches() const { return launches_; }
  Total total_ns() const { return total_ns_; }
  /// Names that runs gave to different counters. No kernel has these.
  const std::set<std::string>& ambiguous_counters() const { return meanings_.ambiguous(); }

 private:
  struct Tally {
    KernelSummary summary;
    CounterTotals counters;
    /// Of the launch that gave `summary.shape`. A `summary` line has no shapes.
    OptionalInt longest_ns;
    /// The first grid and the first block that any launch had.
    Shape first;

    void compare_shape(const Shape& shape);
    void add_shape(const Shape& shape, OptionalInt ns);
    void add(const Kernel& launch);
    void add(const Summary& line) {
      summary.times.add(line);
      summary.needs.add(line);
    }
    /// `other` has no counters.
    void merge(const Tally& other);
  };

  /// All that has one symbol and name.
  struct Family : Tally {
    /// Beyond this many, it is taken for one kernel that is launched in many shapes.
    static constexpr size_t max_builds = 1024;

    /// C++ gives each variant its own symbol, so only a plain name can stand for several.
    bool may_have_variants = false;
    bool said_to_have_variants = false;
    std::map<KernelBuild, Tally> builds;

    void limit_builds();
    bool has_variants() const;
  };

  void add_to_family(const Name& name, const auto& line);
  void conclude(Tally tally);
  void join_demangled();

  NameMap<Family> tallies_;
  ByName<std::string> signatures_;
  CounterMeanings meanings_;

  std::vector<KernelSummary> sorted_;
  int64_t launches_ = 0;
  Total total_ns_ = 0;
};

}  // namespace gpuprofile::tool
