#include "format/csv_writer.h"

#include <set>

#include "format/cells.h"
#include "format/csv_columns.h"

namespace gpuprofile::csv {
namespace {

void append(std::string& out, std::string_view text) { cells::append_text(out, text); }
void append(std::string& out, WordEnum auto kind) { out += word_for(kind); }
void append(std::string& out, bool flag) { out += flag ? '1' : '0'; }
void append(std::string& out, OptionalInt number) {
  if (number) cells::append_integer(out, *number);
}
void append(std::string& out, std::optional<double> number) {
  if (number) cells::append_real(out, *number);
}
void append(std::string& out, const std::optional<Extent>& extent, int axis) {
  if (extent) cells::append_integer(out, extent->at(axis));
}
void append(std::string& out, RangePath ranges) {
  std::string path;
  for (const std::string_view& name : ranges)
    path.append(&name == ranges.data() ? "" : range_separator).append(name);
  cells::append_text(out, path);
}

}  // namespace

std::string header(std::span<const std::string> counters) {
  std::string line;
  std::set<std::string> keys;
  const LaunchRow any;
  columns(any, [&](std::string_view name, const auto&...) {
    line.append(name).append(",");
    keys.insert(cells::column_key(name));
  });
  for (const std::string& name : counters) {
    const bool collides = keys.contains(cells::column_key(name));
    cells::append_text(line, collides ? std::string(counter_prefix) + name : name);
    line += ',';
  }
  line.back() = '\n';
  return line;
}

void write_row(std::string& out, std::span<const std::string> counters, const LaunchRow& row) {
  columns(row, [&](std::string_view /*name*/, const auto&... member) {
    append(out, member...);
    out += ',';
  });
  for (const std::string& name : counters) {
    cells::append_counter(out, row.counters, name);
    out += ',';
  }
  out.back() = '\n';
}

}  // namespace gpuprofile::csv
