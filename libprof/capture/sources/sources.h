// The sources of one process.
#pragma once

#include <memory>
#include <vector>

#include "capture/sources/source.h"

namespace gpuprofile::capture {

class Counting;

struct Sources {
  std::vector<std::unique_ptr<Source>> all;
  /// One of them, or null. It takes part in each launch, so it is also called directly.
  Counting* counting = nullptr;
  bool follow_launches = false;
};

Sources make_sources(SessionState& session);

}  // namespace gpuprofile::capture
