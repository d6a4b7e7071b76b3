// Where in their code kernels spend their time, by PC sampling.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/kernel_totals.h"

namespace gpuprofile::tool {

/// A line of device code. Its texts last as long as the SourceSamples.
struct DeviceLine {
  std::string_view file;
  int64_t line = 0;
  std::string_view function;
  /// Empty if the file was missing, or had changed.
  std::string_view text;
  auto operator<=>(const DeviceLine&) const = default;
};

/// Samples by stall reason.
class Stalls {
 public:
  void add(std::string_view reason, Total samples) { entry(samples_, reason) += samples; }
  void add(const Stalls& more);
  Total total() const;
  Total of(std::string_view reason) const;
  /// Each with its share of the total, most first.
  std::vector<std::pair<std::string_view, double>> ranked() const;

 private:
  ByName<Total> samples_;
};

struct HotLine {
  /// Without a line table it has only a function, and there is an offset.
  DeviceLine at;
  OptionalInt offset;
  Stalls stalls;
  /// In code that was inlined at this line.
  Stalls inlined;
  /// Outwards: the calls through which it had most of its samples.
  std::vector<DeviceLine> callers;
};

struct KernelSource {
  Total launches = 0;
  Stalls stalls;
  /// By their own samples, descending. Those that the log does not list are only in `stalls`.
  std::vector<HotLine> lines;
  std::set<SourceGap> gaps;

  bool was_sampled() const { return launches > 0 || !lines.empty(); }
  double share_of(const Stalls& part) const { return ratio(part.total(), stalls.total()); }
};

class SourceSamples {
 public:
  /// Further places count only towards their kernel's total.
  static constexpr size_t max_places = 200'000;
  static constexpr size_t max_reasons = 64;
  static constexpr size_t max_callers = 32;

  void add(ProcessId process, const PcSamples& record);

  KernelSource of(const KernelSummary& kernel) const;

 private:
  /// The line and its callers, or else a function and an offset.
  using Place = std::pair<std::vector<DeviceLine>, OptionalInt>;
  struct Sampled {
    Total launches = 0;
    std::map<Place, Stalls> places;
    std::set<SourceGap> gaps;
  };

  Place place_of(const PcSamples& record);

  /// By name and symbol.
  std::map<std::pair<std::string, std::string>, std::map<KernelBuild, Sampled>> kernels_;
  std::set<std::string> texts_;
  size_t places_ = 0;
};

}  // namespace gpuprofile::tool
