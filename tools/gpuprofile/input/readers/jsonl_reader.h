// Reads a log in JSON Lines.
#pragma once

#include <cstdint>
#include <string_view>

#include "input/readers/line_source.h"
#include "input/readers/reading.h"

namespace gpuprofile::tool::jsonl {

/// Whether any line of `head` is a record.
bool recognises(std::string_view head);

/// Returns how many lines were torn or foreign.
int64_t read(LineSource& source, const RecordSink& sink);

}  // namespace gpuprofile::tool::jsonl
