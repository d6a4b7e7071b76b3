// The names and units that ncu gives its metrics.
#pragma once

#include <string>
#include <string_view>

#include "record/records.h"

namespace gpuprofile::tool::tables::ncu {

struct Metric {
  /// With its name as `gpuprofile run` would be asked for it, and its unit without a prefix.
  Counter counter;
  /// From the unit that it is written in to the counter's.
  double factor = 1;
};

/// `label` is the metric's name, the words that the details page has for it, or both.
Metric metric_of(std::string_view label, std::string_view unit);

/// Of a row of the details page that holds advice, or a property of the launch that has no place in
/// a record.
bool is_of_no_use(std::string_view section, std::string_view label);

/// Whether it measures a launch, and is no property of the launch, the GPU or the profiler.
bool is_measured(std::string_view name);

}  // namespace gpuprofile::tool::tables::ncu
