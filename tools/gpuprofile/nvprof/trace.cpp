#include "nvprof/trace.h"

#include <algorithm>

#include "base/text.h"
#include "text/formatted.h"

namespace gpuprofile::tool::nvprof {
namespace {

/// For sizes and copies' throughput, nvprof counted in powers of two.
constexpr double kibi = 1024;
constexpr size_t device_width = 15;

void add_extent(std::vector<std::string>& cells, const std::optional<Extent>& extent, bool csv) {
  if (!csv) {
    const auto [x, y, z] = extent.value_or(Extent{});
    cells.push_back(extent ? formatted("({} {} {})", x, y, z) : "");
    return;
  }
  for (size_t axis = 0; axis < 3; ++axis)
    cells.push_back(extent ? std::to_string(extent->at(axis)) : "");
}

std::string throughput_cell(OptionalInt bytes, OptionalInt gpu_ns, bool csv) {
  if (!bytes || !(gpu_ns > 0)) return "";
  const double per_second = static_cast<double>(*bytes) * 1e9 / static_cast<double>(*gpu_ns);
  return csv ? formatted("{:.6f}", per_second / (kibi * kibi * kibi))
             : scaled_bytes(per_second, kibi, "/s");
}

}  // namespace

std::string activity_name(const LaunchRow& row) {
  constexpr std::string_view copy = "memcpy";
  if (row.type == OperationKind::kernel)
    return std::string(row.signature.empty() ? row.name : row.signature);
  if (row.type != OperationKind::copy) return formatted("[CUDA {}]", word_for(row.type));
  const std::string_view direction = row.name.starts_with(copy) ? row.name.substr(copy.size()) : "";
  return formatted("[CUDA memcpy{}{}]", direction.empty() ? "" : " ", direction);
}

void Trace::add(size_t process, const LaunchRow& row) {
  latest_start_ns_ = std::max(latest_start_ns_, row.start_ns.value_or(0));
  longest_ns_ = std::max(longest_ns_, row.gpu_ns.value_or(0));
  entries_.add({.process = process,
                .start_ns = row.start_ns,
                .gpu_ns = row.gpu_ns,
                .id = row.id,
                .context = row.context,
                .stream = row.stream,
                .regs = row.regs,
                .smem_static = row.smem_static,
                .smem_dynamic = row.smem_dynamic,
                .bytes = row.bytes,
                .arrival = added_++,
                .grid = row.grid,
                .block = row.block,
                .name = kept(activity_name(row)),
                .device = kept(device_label(row.gpu, row.device)),
                .from = kept(capitalised(word_for(row.from))),
                .to = kept(capitalised(word_for(row.to))),
                .is_kernel = row.type == OperationKind::kernel});
}

Sheet Trace::sheet(const Times& starts, const Times& durations) const {
  std::vector<Column> columns{{"Start", 8, false, starts.unit()},
                              {"Duration", 10, false, durations.unit()}};
  const auto add = [&](std::initializer_list<Column> more) { columns.insert(columns.end(), more); };
  if (style_.csv) {
    add({{"Grid X"}, {"Grid Y"}, {"Grid Z"}, {"Block X"}, {"Block Y"}, {"Block Z"}});
    add({{"Registers Per Thread"}, {.title = "Static SMem", .unit = "B"}});
    add({{.title = "Dynamic SMem", .unit = "B"}, {.title = "Size", .unit = "B"}});
    add({{.title = "Throughput", .unit = "GB/s"}});
  } else {
    add({{"Grid Size", 21}, {"Block Size", 16}, {"Regs*", 10}, {"SSMem*", 10}, {"DSMem*", 10}});
    add({{"Size", 10}, {"Throughput", 12}});
  }
  add({{"SrcMemType", 12, true}, {"DstMemType", 12, true}, {"Device", device_width + 2, true}});
  add({{"Context", 10, true}, {"Stream", 10, true}, {"Name", 0, true}});
  if (style_.csv) add({{"Correlation_ID"}});
  return {style_.csv, columns, "-"};
}

std::vector<std::string> Trace::cells_of(const Entry& entry, const Times& starts,
                                         const Times& durations) const {
  const bool csv = style_.csv;
  std::vector<std::string> cells{entry.start_ns ? starts(*entry.start_ns) : "",
                                 entry.gpu_ns ? durations(*entry.gpu_ns) : ""};
  add_extent(cells, entry.grid, csv);
  add_extent(cells, entry.block, csv);
  cells.push_back(number_cell(entry.regs));
  for (const OptionalInt& bytes : {entry.smem_static, entry.smem_dynamic, entry.bytes})
    cells.push_back(csv || !bytes ? number_cell(bytes) : scaled_bytes(*bytes, kibi));
  const bool shows_id = !csv && entry.is_kernel && entry.id;
  cells.insert(cells.end(),
               {throughput_cell(entry.bytes, entry.gpu_ns, csv), *entry.from, *entry.to,
                entry.device->substr(0, csv ? std::string::npos : device_width),
                number_cell(entry.context), number_cell(entry.stream),
                shows_id ? formatted("{} [{}]", *entry.name, *entry.id) : *entry.name,
                number_cell(entry.id)});
  return cells;
}

void Trace::print(const Print& out, const std::function<void(size_t)>& introduce) {
  const Times starts(style_, latest_start_ns_);
  const Times durations(style_, longest_ns_);
  const Sheet table = sheet(starts, durations);
  std::optional<size_t> process;
  entries_.drain([&](const Entry& entry) {
    if (std::exchange(process, entry.process) != entry.process) {
      introduce(entry.process);
      out(table.head());
    }
    out(table.row(cells_of(entry, starts, durations)));
  });
  if (!process) out(table.head());
  if (style_.csv) return;
  out("\nRegs: Registers for each thread.\nSSMem: Static shared memory for each block.\n"
      "DSMem: Dynamic shared memory for each block.\n");
}

}  // namespace gpuprofile::tool::nvprof
