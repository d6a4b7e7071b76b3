#include "input/tables/legacy_signs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "input/tables/legacy_pairs.h"
#include "input/tables/lines.h"
#include "input/tables/record_maker.h"
#include "settings/legacy_columns.h"

namespace gpuprofile::tool::tables {
namespace {

/// Three decimals that have become digits make at least this.
constexpr int64_t least_without_point = 100;

/// memset, memset128, memset32_aligned1D
bool is_drivers_memset(std::string_view name) {
  constexpr std::string_view start = "memset";
  constexpr auto endings = std::to_array<std::string_view>(
      {"", "_aligned1d", "_aligned2d", "_unaligned1d", "_unaligned2d", "_pre", "_post"});
  if (!name.starts_with(start)) return false;
  const size_t end = std::min(name.find_first_not_of("0123456789", start.size()), name.size());
  return name == start || (end > start.size() && std::ranges::count(endings, name.substr(end)) > 0);
}

}  // namespace

bool is_version_line(std::string_view line) {
  return as_prose(line).starts_with('#') && mentions(line, "_profile_log_version");
}

LegacyHeaders::LegacyHeaders(std::string_view head)
    : awaits_version_(any_line(head, is_version_line)) {}

std::optional<Header> LegacyHeaders::take(std::string_view line, const Row& row) {
  if (is_version_line(line)) {
    awaits_version_ = false;
    awaits_header_ = true;
  }
  if (!mentions(line, "method")) return std::nullopt;
  auto header = Header::of(line, row, {legacy::method, legacy::gpu_time});
  if (!header) return std::nullopt;
  const bool is_full = header->has(legacy::cpu_time) && header->has(legacy::occupancy);
  const bool is_spelt_so = mentions(line, "gputime") && !awaits_version_;
  return std::exchange(awaits_header_, false) || is_full || is_spelt_so ? header : std::nullopt;
}

void require_decimal_points(const std::string& path, std::string_view head) {
  LegacyHeaders headers(head);
  Row row(legacy::column_names);
  std::optional<Header> header;
  std::string suspect;
  const bool has_decimals = any_line(head, [&](std::string_view line) {
    // To a spreadsheet, such a row is text.
    if (is_row_of_pairs(line)) return true;
    if (auto found = headers.take(line, row)) header = std::move(found);
    if (!header) return false;
    try {
      header->fill(line, row);
    } catch (const BadRow&) {
      return false;
    }
    const std::string_view time = row.text(legacy::gpu_time);
    if (suspect.empty() && parse_natural(time) >= least_without_point) suspect = time;
    // A spreadsheet leaves 0.992 as it is, since no number in groups starts so.
    return time.find_first_of(".,") != std::string_view::npos && !time.starts_with("0.");
  });
  if (has_decimals || suspect.empty()) return;
  throw ReadError(path + ": no gputime has decimals, so \"" + suspect + "\" " +
                  std::string(lost_point));
}

bool has_lost_point(const Row& row) {
  return parse_natural(row.text(legacy::gpu_time)) &&
         parse_natural(row.text(legacy::occupancy)) > 1;
}

bool SumRows::is_one(const LaunchRow& launch, const Header& header) {
  constexpr auto labels = std::to_array<std::string_view>(
      {"total", "totals", "sum", "average", "avg", "mean", "median", "min", "max"});
  // A spreadsheet may show the sum in whole microseconds.
  constexpr long double rounding_ns = 500;
  const int64_t gpu_ns = launch.gpu_ns.value_or(0);
  if (launch.type == OperationKind::kernel && !launch.occupancy &&
      !launch.mangled.starts_with("_Z")) {
    if (rows_ > 1 && std::abs(gpu_ns - total_ns_) <= rounding_ns) return true;
    if (header.has(legacy::occupancy) && std::ranges::count(labels, lower_case(launch.name)) > 0)
      return true;
  }
  ++rows_;
  total_ns_ += gpu_ns;
  return false;
}

bool name_transfer(LaunchRow& launch, std::string_view method) {
  constexpr std::string_view copy = "memcpy";
  constexpr std::string_view async = "async";
  if (!mentions(method.substr(0, 3), "mem")) return false;
  const std::string lower = lower_case(method);
  if (is_drivers_memset(lower)) {
    launch.type = OperationKind::memset;
    launch.name = "memset";
    return true;
  }
  if (lower == "memcopy") return name_copy(launch, "");
  if (!lower.starts_with(copy)) return false;
  std::string_view direction = std::string_view(lower).substr(copy.size());
  if (direction.ends_with(async)) direction.remove_suffix(async.size());
  if (!name_copy(launch, direction)) return false;
  launch.async = lower.ends_with(async);
  return true;
}

}  // namespace gpuprofile::tool::tables
