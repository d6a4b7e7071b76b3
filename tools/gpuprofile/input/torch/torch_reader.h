// The Chrome trace that torch.profiler writes.
#pragma once

#include <cstdint>
#include <string_view>

#include "input/readers/line_source.h"
#include "input/readers/reading.h"

namespace gpuprofile::tool::torch {

bool is_trace(std::string_view head);
/// Returns how many events it skipped.
int64_t read_trace(LineSource& source, const RecordSink& sink);

}  // namespace gpuprofile::tool::torch
