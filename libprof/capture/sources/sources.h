// The sources of one process.
#pragma once

#include <memory>
#include <vector>

#include "capture/sources/source.h"

namespace gpuprofile::capture {

// Each gives null if the settings do not ask for its source. It runs inside the driver's start-up,
// before there is a tracer, so it should load nothing yet.
std::unique_ptr<Source> make_counting(SessionState& session);
std::unique_ptr<Source> make_pm_sampling(SessionState& session);
std::unique_ptr<Source> make_health_watch(SessionState& session);
std::unique_ptr<Source> make_host_sampling(SessionState& session);

inline constexpr std::array source_makers{make_counting, make_pm_sampling, make_health_watch,
                                          make_host_sampling};

class Counting;

struct Sources {
  std::vector<std::unique_ptr<Source>> all;
  /// One of them, or null. It takes part in each launch, so it is also called directly.
  Counting* counting = nullptr;
  bool follow_launches = false;
};

Sources make_sources(SessionState& session);

}  // namespace gpuprofile::capture
