// Goes through a trace in the order of time, and makes the records that a log of ours would have.
#pragma once

#include <string>

#include "input/readers/line_source.h"
#include "input/torch/trace.h"

namespace gpuprofile::tool::torch {

/// Uses the trace up. What it must leave out becomes a warning of `source`.
void replay(Trace& trace, const std::string& proc, LineSource& source, const RecordSink& sink);

}  // namespace gpuprofile::tool::torch
