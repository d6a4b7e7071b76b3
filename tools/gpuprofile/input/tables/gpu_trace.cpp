#include "input/tables/gpu_trace.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace gpuprofile::tool::tables {
namespace {

/// "htod" from the last word of "cuda memcpy htod", or of "cuda memcpy unified host-to-device".
std::string direction_in(std::string_view name) {
  constexpr std::string_view joint = "-to-";
  const std::string_view word = name.substr(name.rfind(' ') + 1);
  const size_t at = word.find(joint);
  if (at == std::string_view::npos) return std::string(word);
  return std::string(word.substr(0, 1)).append("to").append(word.substr(at + joint.size(), 1));
}

}  // namespace

OptionalInt factor_of(std::string_view unit, std::span<const Unit> units) {
  const auto found = std::ranges::find(units, lower_case(unit), &Unit::name);
  return found == units.end() ? std::nullopt : OptionalInt(found->factor);
}

std::span<const Unit> time_units() {
  static constexpr auto units = std::to_array<Unit>({
      {"ns", 1},
      {"nsec", 1},
      {"us", 1000},
      {"µs", 1000},  // The micro sign.
      {"μs", 1000},  // The Greek letter.
      {"usec", 1000},
      {"ms", 1'000'000},
      {"msec", 1'000'000},
      {"s", 1'000'000'000},
      {"sec", 1'000'000'000},
  });
  return units;
}

OptionalInt take_number(std::string_view& text, std::string_view open, char close) {
  const size_t at = text.rfind(open);
  if (at == std::string_view::npos || !text.ends_with(close)) return {};
  const size_t first = at + open.size();
  const OptionalInt number = parse_natural(text.substr(first, text.size() - 1 - first));
  if (number) text = trim(text.substr(0, at));
  return number;
}

bool name_work(std::string_view name, LaunchRow& launch, RecordMaker& records) {
  if (name.empty()) return false;
  if (!name.starts_with('[')) {
    records.name_kernel(launch, name);
    return true;
  }
  const std::string lower = lower_case(name);
  if (lower == "[cuda memset]") {
    launch.type = OperationKind::memset;
    launch.name = "memset";
  } else if (lower == "[cuda graph]") {
    launch.type = OperationKind::graph;
    launch.name = "graph";
  } else if (lower.starts_with("[cuda ") && contains(lower, " memcpy") && lower.ends_with(']')) {
    if (!name_copy(launch, direction_in(trim(lower.substr(0, lower.size() - 1)))))
      name_copy(launch, "");
  }
  return launch.type != OperationKind::none;
}

void trace::read_details(Row& row, const std::function<OptionalInt(Column)>& bytes_in,
                         LaunchRow& launch) {
  launch.grid = row.extent(grid);
  launch.block = row.extent(block);
  launch.regs = row.whole(regs);
  launch.smem_static = bytes_in(smem_static);
  launch.smem_dynamic = bytes_in(smem_dynamic);
  launch.bytes = bytes_in(size);
  launch.from = memory_named(row.text(from));
  launch.to = memory_named(row.text(to));
  launch.gpu = row.text(device);
  launch.device = take_number(launch.gpu, "(", ')');
  launch.context = row.whole(context);
  launch.stream = row.whole(stream);
}

}  // namespace gpuprofile::tool::tables
