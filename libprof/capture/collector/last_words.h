// What is said on stderr as the process ends.
#pragma once

#include "capture/collector/pipeline.h"
#include "sink/log.h"

namespace gpuprofile::capture {

/// What was logged and where, or that some of it was lost, or why the log has no kernel.
Note closing_line(const SessionState& session, const Pipeline& pipeline, const Process& process,
                  const Log& log);

}  // namespace gpuprofile::capture
