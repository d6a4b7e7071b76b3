// What the readers of all formats have in common.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "record/records.h"

namespace gpuprofile::tool {

/// Takes each record with the id of its process, in the order of the file, on the caller's thread.
using RecordSink = std::function<void(std::string_view proc, const Record&)>;

/// What could not be used of a log that was read.
struct Damage {
  int64_t skipped_lines = 0;
  /// Sentences that begin with the file's name.
  std::vector<std::string> warnings;
};

/// A file cannot be read, or is no log. The text names it and gives the cause.
class ReadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Whether it has no control characters but blanks and the escapes of colours.
inline bool is_text(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](unsigned char byte) {
    return byte >= ' ' || (byte >= '\t' && byte <= '\r') || byte == '\x1b';
  });
}

/// docs/inputs.md states these.
namespace read_limits {

inline constexpr size_t mebibyte = size_t{1} << 20;
/// A format must show itself this early in a file.
inline constexpr size_t head_bytes = mebibyte;
inline constexpr size_t line_bytes = 4 * mebibyte;
inline constexpr int nesting = 64;
/// A compressed file may unpack to `unpacked_bytes` plus `unpacked_ratio` times its own size.
inline constexpr size_t unpacked_bytes = 16 * mebibyte;
inline constexpr size_t unpacked_ratio = 1000;

/// The different names and shapes in a trace of torch.profiler, with what it takes to keep them.
inline constexpr size_t trace_names_bytes = 32 * mebibyte;
inline constexpr size_t trace_shapes_bytes = 16 * mebibyte;

/// In one table of ncu's details page, where each launch counts as some values more.
inline constexpr size_t ncu_values = 5'000'000;
inline constexpr size_t ncu_values_per_launch = 50;
inline constexpr size_t ncu_metrics = 20'000;

}  // namespace read_limits
}  // namespace gpuprofile::tool
