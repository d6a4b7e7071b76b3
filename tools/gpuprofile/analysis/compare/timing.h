// How long a launch takes in each of two runs, and how well that is known.
#pragma once

#include <cstdint>

#include "record/histogram.h"
#include "text/units.h"

namespace gpuprofile::tool {

/// The launches of one kernel that have a time.
struct Launches {
  Total total_ns = 0;
  int64_t count = 0;
  Histogram histogram;
};

struct Timing {
  /// Without the strays. 0 if no launch has a time.
  double mean_ns = 0;
  /// The standard error of `mean_ns`.
  double error_ns = 0;
  /// A few launches that took far longer than all others, as a first or a preempted one may. They
  /// would both move the mean and hide a change in the rest.
  int64_t strays = 0;
  Total stray_ns = 0;
};

struct Timings {
  Timing before;
  Timing after;
};

Timings timings_of(const Launches& before, const Launches& after);

}  // namespace gpuprofile::tool
