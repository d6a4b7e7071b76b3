#include "format/legacy_writer.h"

#include <algorithm>

#include "base/text.h"
#include "format/cells.h"

namespace gpuprofile::legacy {
namespace {

constexpr std::array grid_axes{grid_x, grid_y, grid_z};
constexpr std::array block_axes{block_x, block_y, block_z};

bool has(const Layout& layout, int column) { return (layout.columns & columns(column)) != 0; }

std::string_view name_of(int column) {
  return column_names.at(column).substr(0, column_names.at(column).find('|'));
}

/// Calls one function with each chosen column and the other with each counter, in the log's order.
void each_field(const Layout& layout, auto on_column, auto on_counter) {
  for (int column = 0; column < column_count; ++column) {
    if (column == transfer_size) std::ranges::for_each(layout.counters, on_counter);
    if (has(layout, column)) on_column(static_cast<Column>(column));
  }
}

OptionalInt direction_code(const LaunchRow& copy) {
  const bool from_host = copy.name.starts_with("memcpyH");
  const bool to_host = copy.name.ends_with("toH");
  if (copy.name.find("to") == std::string_view::npos || (from_host && to_host)) return {};
  if (from_host) return 1;
  return to_host ? 2 : 3;
}

OptionalInt host_memory_code(const LaunchRow& copy) {
  if (copy.from == Memory::pageable || copy.to == Memory::pageable) return 0;
  if (copy.from == Memory::pinned || copy.to == Memory::pinned) return 1;
  return direction_code(copy) == 3 ? OptionalInt(2) : std::nullopt;
}

OptionalInt kernel_number(const Kernel& kernel, Column column) {
  for (int axis = 0; axis < 3; ++axis) {
    if (column == grid_axes.at(axis) && kernel.grid) return kernel.grid->at(axis);
    if (column == block_axes.at(axis) && kernel.block) return kernel.block->at(axis);
  }
  switch (column) {
    case smem_dynamic:
      return kernel.smem_dynamic;
    case smem_static:
      return kernel.smem_static;
    case regs:
      return kernel.regs;
    case occupancy:
      if (!kernel.occupancy) return {};
      return (static_cast<int64_t>(*kernel.occupancy * 2000) + 1) / 2;
    case cache_executed:
      return kernel.cache_executed.value_or(0);
    case cache_requested:
      return kernel.cache_requested.value_or(0);
    default:
      return {};
  }
}

/// Times are in nanoseconds, and occupancy in thousandths.
OptionalInt number_in(const LaunchRow& row, Column column, int64_t epoch_ns) {
  const bool is_copy = row.type == OperationKind::copy;
  switch (column) {
    case timestamp:
      return row.launch_ns ? row.launch_ns : row.start_ns;
    case gpu_start:
      return epoch_ns + *row.start_ns;
    case gpu_end:
      return epoch_ns + *row.start_ns + *row.gpu_ns;
    case gpu_time:
      return row.gpu_ns;
    case cpu_time:
      return row.cpu_ns;
    case stream:
      return row.stream;
    case transfer_size:
      return is_copy ? row.bytes : std::nullopt;
    case transfer_direction:
      return is_copy ? direction_code(row) : std::nullopt;
    case transfer_host_memory:
      return is_copy ? host_memory_code(row) : std::nullopt;
    default:
      return row.type == OperationKind::kernel ? kernel_number(row, column) : std::nullopt;
  }
}

void append_value(std::string& out, const Layout& layout, const LaunchRow& row, Column column) {
  if (column == method) {
    const std::string_view name = row.mangled.empty() ? row.name : row.mangled;
    layout.csv ? cells::append_text(out, name) : cells::append_visible(out, name);
    if (row.async) out += "async";
  } else if (const OptionalInt number = number_in(row, column, layout.epoch_ns)) {
    if ((columns(timestamp, gpu_time, cpu_time, occupancy) & columns(column)) != 0)
      return cells::append_thousandths(out, *number);
    cells::append_integer(out, *number, column == gpu_start || column == gpu_end ? 16 : 10);
  }
}

void write_csv_row(std::string& out, const Layout& layout, const LaunchRow& row) {
  each_field(
      layout,
      [&](Column column) {
        append_value(out, layout, row, column);
        out += ',';
      },
      [&](const std::string& counter) {
        cells::append_counter(out, row.counters, counter);
        out += ',';
      });
  out.resize(out.find_last_not_of(',') + 1);
}

void write_pairs(std::string& out, const Layout& layout, const LaunchRow& row) {
  std::string value;
  const auto add_pair = [&](std::string_view key) {
    if (!value.empty()) out.append(key).append("=[ ").append(value).append(" ] ");
    value.clear();
  };
  each_field(
      layout,
      [&](Column column) {
        append_value(value, layout, row, column);
        const auto& axes = std::ranges::count(grid_axes, column) > 0 ? grid_axes : block_axes;
        const auto* axis = std::ranges::find(axes, column);
        if (axis == axes.end()) return add_pair(name_of(column));
        // The axes of an extent share one pair.
        if (column == axes.back() || !has(layout, axis[1]))
          return add_pair(name_of(column).substr(0, name_of(column).size() - 1));
        if (!value.empty()) value += ", ";
      },
      [&](const std::string& counter) {
        cells::append_counter(value, row.counters, counter);
        add_pair(lower_case(counter));
      });
}

}  // namespace

std::string header(const Layout& layout, const Heading& heading) {
  std::string text;
  const auto add_line = [&](const std::string& line) {
    cells::append_visible(text, line);
    text += '\n';
  };
  for (const std::string& word : heading.invalid)
    add_line("NV_Warning: Ignoring the invalid profiler config option: " + word);
  for (const std::string& counter : heading.unavailable)
    add_line("NV_Warning: Signal " + counter + " can not be profiled in this run.");
  add_line("# CUDA_PROFILE_LOG_VERSION 2.0");
  add_line("# CUDA_DEVICE " + std::to_string(heading.device) + " " + std::string(heading.gpu));
  add_line("# CUDA_CONTEXT " + std::to_string(heading.context));
  if (layout.csv) add_line("# CUDA_PROFILE_CSV 1");
  text += "# TIMESTAMPFACTOR ";
  cells::append_integer(text, layout.epoch_ns, 16);
  text += '\n';
  each_field(
      layout, [&](Column column) { text.append(name_of(column)).append(","); },
      [&](const std::string& counter) {
        cells::append_text(text, lower_case(counter));
        text += ',';
      });
  text.back() = '\n';
  return text;
}

void write_row(std::string& out, const Layout& layout, const LaunchRow& row) {
  if (!row.timed()) return;
  layout.csv ? write_csv_row(out, layout, row) : write_pairs(out, layout, row);
  out += '\n';
}

bool is_header(std::string_view start) {
  return start.starts_with("NV_Warning:") || start.starts_with("# CUDA_PROFILE_LOG_VERSION");
}

}  // namespace gpuprofile::legacy
