// What tells the old profiler's own lines from a program's output and a spreadsheet's changes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "format/launch_row.h"
#include "input/tables/header.h"

namespace gpuprofile::tool::tables {

/// Whether it is the `# CUDA_PROFILE_LOG_VERSION` line that begins a log.
bool is_version_line(std::string_view line);

/// Finds a log's headers. A program may well print "Method, GPU time" above figures of its own.
class LegacyHeaders {
 public:
  /// `head` is the start of the file, whose lines `take` is then given in order.
  explicit LegacyHeaders(std::string_view head);

  /// Empty unless the line is a header. Throws BadRow.
  std::optional<Header> take(std::string_view line, const Row& row);

 private:
  /// What stands above the first version line is the program's.
  bool awaits_version_;
  bool awaits_header_ = false;
};

/// Of a cell that shows it.
inline constexpr std::string_view lost_point =
    "has lost its decimal point, which a spreadsheet took for a thousands separator. Use the file "
    "as it was first written, or import it with \".\" as the decimal mark.";

/// Throws ReadError if the times in `head` have lost their decimal points. No one row shows that.
void require_decimal_points(const std::string& path, std::string_view head);

/// Whether the row's occupancy, such as 750, shows the same.
bool has_lost_point(const Row& row);

/// Tells the row that someone has added below a table from a launch.
class SumRows {
 public:
  /// Takes each row in turn. Only a kernel with no occupancy can be one.
  bool is_one(const LaunchRow& launch, const Header& header);

 private:
  int64_t rows_ = 0;
  long double total_ns_ = 0;
};

/// True if `method` is one of the names that the driver gave to copies and memsets, and then
/// `launch` is named. A kernel may well be called memset2D_kernel.
bool name_transfer(LaunchRow& launch, std::string_view method);

}  // namespace gpuprofile::tool::tables
