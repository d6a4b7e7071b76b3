// A part of one process's run.
#pragma once

#include "record/records.h"

namespace gpuprofile::tool {

/// On the process's own clock. An end that is not given is the run's.
struct Period {
  OptionalInt from_ns;
  OptionalInt to_ns;
  /// When the host began to launch its first work, if that is known.
  OptionalInt asked_ns;
};

}  // namespace gpuprofile::tool
