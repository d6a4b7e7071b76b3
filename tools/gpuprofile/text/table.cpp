#include "text/table.h"

#include <algorithm>
#include <numeric>

#include "text/brief_names.h"
#include "text/columns.h"
#include "text/formatted.h"
#include "text/units.h"

namespace gpuprofile::tool {
namespace {

constexpr size_t gutter = 2;
constexpr size_t bar_width = 8;

size_t shown_width(std::string_view text) { return width_of(printable(text)); }

std::string label_of(const Row& row) { return "  " + (row.name.empty() ? "(no name)" : row.name); }

std::vector<size_t> column_widths(const Table& table) {
  std::vector<size_t> widths;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    size_t width = shown_width(table.columns[i].title);
    for (const Row& row : table.rows) {
      if (i < row.cells.size()) width = std::max(width, shown_width(row.cells[i].text));
    }
    widths.push_back(std::min(width, table.columns[i].max_width));
  }
  return widths;
}

size_t room_beside(const std::vector<size_t>& widths) {
  const size_t taken = std::accumulate(widths.begin(), widths.end(), gutter * widths.size());
  return TerminalText::width - std::min(TerminalText::width, taken);
}

size_t widest_name(const Table& table) {
  size_t width = shown_width(table.title);
  for (const Row& row : table.rows) width = std::max(width, shown_width(label_of(row)));
  return width;
}

}  // namespace

size_t Table::draw(TerminalText& out) const {
  constexpr size_t ample_width = 56;
  std::vector<size_t> widths = column_widths(*this);
  const size_t wanted = widest_name(*this);
  while (!widths.empty() && columns[widths.size() - 1].may_yield &&
         room_beside(widths) < std::min(wanted, ample_width))
    widths.pop_back();
  const size_t names = std::min(wanted, room_beside(widths));
  const auto draw_row = [&](const Cell& name, const std::vector<Cell>& cells) {
    std::vector<Cell> line = {{padded(name.text, names), name.style}};
    for (size_t i = 0; i < std::min(cells.size(), widths.size()); ++i) {
      line.push_back({std::string(gutter, ' ') + padded(cells[i].text, widths[i], columns[i].align),
                      cells[i].style});
    }
    out.line(line);
  };

  std::vector<Cell> titles;
  titles.reserve(columns.size());
  for (const Column& column : columns) titles.push_back({column.title, Style::faint});
  out.gap();
  draw_row({title, Style::strong}, titles);
  std::vector<std::string> labels(rows.size());
  std::ranges::transform(rows, labels.begin(), label_of);
  if (names_kernels) labels = brief_names(std::move(labels), names);
  for (size_t at = 0; const Row& row : rows) {
    draw_row({labels[at++]}, row.cells);
    for (const std::vector<Cell>& detail : row.details) out.line(detail);
  }
  return widths.size();
}

Cell share_cell(double share) {
  return {formatted("{:>5} {}", percent_text(share), bar(share, bar_width)), Style::accent};
}

Cell time_cell(OptionalInt ns) { return ns ? Cell{time_text(*ns)} : Cell{"-", Style::faint}; }

std::string padded(std::string text, size_t width, Align align) {
  text = shortened(printable(text), width);
  const std::string spaces(width - std::min(width, width_of(text)), ' ');
  return align == Align::left ? text + spaces : spaces + text;
}

}  // namespace gpuprofile::tool
