// A Python function, as a trace names it.
#pragma once

#include <string_view>

#include "record/records.h"

namespace gpuprofile::tool::torch {

/// From "train.py(12): step". The line is where the function begins or, for one that was running
/// when the profiler started, where it was then.
StackFrame python_frame_named(std::string_view name);

}  // namespace gpuprofile::tool::torch
