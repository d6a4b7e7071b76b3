// A run's start-up, its steady loop, and its end.
#pragma once

#include <array>

#include "analysis/timeline/gap_finder.h"

namespace gpuprofile::tool {

/// Time in which tracing was off is in no span.
struct Phase {
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  Total span_ns = 0;
  Total busy_ns = 0;
};

/// Together they are one device's time, from its first operation to its last.
struct Phases {
  Phase start;
  Phase steady;
  Phase end;
};

/// `steady` has the moments at which that phase begins and ends.
inline Phases phases_around(const std::array<Moment, 2>& steady, int64_t first_ns,
                            const Moment& last) {
  const auto phase = [](const Moment& from, const Moment& to) {
    return Phase{from.time_ns, to.time_ns, Total{to.traced_ns} - from.traced_ns,
                 Total{to.busy_ns} - from.busy_ns};
  };
  return {phase({first_ns}, steady[0]), phase(steady[0], steady[1]), phase(steady[1], last)};
}

}  // namespace gpuprofile::tool
