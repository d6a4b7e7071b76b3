// Logs the health of the GPUs in use.
#pragma once

#include "capture/sources/source.h"

namespace gpuprofile::capture {

std::unique_ptr<Source> make_health_watch(SessionState& session);

}  // namespace gpuprofile::capture
