// A short cut for the lines that make up nearly all of a large log: launches with no escapes, no
// counters and no unknown keys. It reads them several times as fast as a general JSON parser.
#pragma once

#include <memory_resource>
#include <string_view>

#include "record/records.h"

namespace gpuprofile::tool::jsonl {

/// This many bytes past the end of the line must be readable.
inline constexpr size_t plain_launch_padding = 32;

/// False for any other line, valid or not, and then `proc` and `kernel` hold rubbish. Their views
/// are of `line` and `arena`.
bool read_plain_launch(std::string_view line, std::pmr::memory_resource& arena,
                       std::string_view& proc, Kernel& kernel);

}  // namespace gpuprofile::tool::jsonl
