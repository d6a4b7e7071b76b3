// PM sampling: the counters of each whole GPU, by time.
#pragma once

#include "capture/sources/source.h"

namespace gpuprofile::capture {

std::unique_ptr<Source> make_pm_sampling(SessionState& session);

}  // namespace gpuprofile::capture
