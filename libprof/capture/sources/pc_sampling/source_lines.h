// Adds up the PC samples of launches, and writes them.
#pragma once

#include <map>
#include <span>
#include <tuple>

#include "capture/collector/lines/launch_lines.h"
#include "sink/log.h"

namespace gpuprofile::capture {

void add_samples(PcSamples& record, std::string_view reason, int64_t count);

/// The collector's.
class SourceLines {
 public:
  /// Of one kernel, each time that they are written. The rest share a line.
  static constexpr size_t max_places = 100;

  SourceLines(Log& log, LaunchLines& lines) : log_(log), lines_(lines) {}

  void add(const cupti::Activity& launch, std::span<const PcSamples> places);
  /// Writes once a second.
  void tick(int64_t now_ns);
  void write();

 private:
  using Variant = std::tuple<std::string_view, Extent, int32_t, int32_t, int32_t>;
  using Place = std::tuple<std::vector<std::string>, std::vector<int64_t>, std::vector<std::string>,
                           OptionalInt>;
  struct Sampled {
    /// With no place and no samples.
    PcSamples kernel;
    int64_t launches = 0;
    std::map<Place, PcSamples> places;
  };

  void write(Sampled& sampled);

  Log& log_;
  LaunchLines& lines_;
  std::map<Variant, Sampled> waiting_;
  int64_t next_write_ns_ = 0;
};

}  // namespace gpuprofile::capture
