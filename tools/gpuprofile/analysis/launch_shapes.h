// The time of the launches whose shape may leave part of the GPU unused.
#pragma once

#include <compare>
#include <map>

#include "model/catalog.h"
#include "model/instances.h"
#include "text/units.h"

namespace gpuprofile::tool {

class LaunchShapes {
 public:
  /// Further shapes are left out of the findings.
  static constexpr size_t max_shapes = 50'000;
  /// A shorter kernel's time goes on starting and ending it, whatever its shape.
  static constexpr int64_t shortest_ns = 20'000;
  /// With more, a last partial wave is a small part of the time.
  static constexpr int64_t max_waves = 4;
  static constexpr double low_occupancy = 0.25;

  struct Shape {
    NameId kernel{};
    int64_t blocks = 0;
    int64_t blocks_per_sm = 0;
    /// In a green context, its SMs. Else 0.
    int64_t sms = 0;
    /// If it is launched in clusters: the blocks in one, and how many clusters fit at once.
    int64_t cluster_blocks = 0;
    int64_t max_clusters = 0;
    /// What keeps occupancy low, if it is low, and how much of that a thread or a block takes.
    OccupancyLimit limit = OccupancyLimit::none;
    int64_t taken = 0;
    int64_t occupancy_permille = 0;
    auto operator<=>(const Shape&) const = default;
  };
  void add(const Ids& ids, const Kernel& kernel);
  void add(ProcessId process, const Device& device);
  void merge(const LaunchShapes& other);

  const std::map<Shape, Occurrences>& shapes() const { return shapes_; }
  /// Of the smallest device, and whether all have as many.
  OptionalInt sms() const { return fewest_sms_; }
  /// Those that a launch could use. 0 if that is not known.
  int64_t sms_for(const Shape& shape) const {
    return shape.sms != 0 ? shape.sms : sms().value_or(0);
  }
  /// How many of its blocks run at once.
  int64_t wave_of(const Shape& shape) const {
    return shape.max_clusters != 0 ? shape.max_clusters * shape.cluster_blocks
                                   : sms_for(shape) * shape.blocks_per_sm;
  }
  bool devices_are_alike() const { return fewest_sms_ == most_sms_; }

 private:
  void keep_within_limit();

  std::map<Shape, Occurrences> shapes_;
  OptionalInt fewest_sms_;
  OptionalInt most_sms_;
};

}  // namespace gpuprofile::tool
