// From an instruction to its line, by a code object's table.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gpuprofile::capture::python {

/// `offset` is in bytes of bytecode. Empty if that instruction has no line, or lies past the end.
/// The table may be any bytes at all.
std::optional<int32_t> line_in(std::string_view table, int minor, int32_t first_line,
                               int64_t offset);

}  // namespace gpuprofile::capture::python
