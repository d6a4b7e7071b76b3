// Python frames as one string, innermost first, in which they go from thread to thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/records.h"

namespace gpuprofile::capture::python {

/// It fits an event in a journal. Frames past that are left out.
inline constexpr size_t max_packed_bytes = 100U << 10U;

struct SourceLine {
  std::string_view function;
  std::string_view file;
  std::optional<int32_t> line;
};

void pack_frame(const SourceLine& frame, std::string& packed);

std::string_view innermost_file(std::string_view packed);

/// Each has its `owner`.
std::vector<StackFrame> unpack_frames(std::string_view packed);

}  // namespace gpuprofile::capture::python
