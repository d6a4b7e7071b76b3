#include "report/sections/places.h"

#include "analysis/lines/line_text.h"
#include "report/sections/times.h"
#include "text/columns.h"

namespace gpuprofile::tool {

void write_line(JsonWriter& out, const CodeLine& line) {
  out.text_or_null("file", line.file);
  out.field("line", unless_zero(line.line));
  out.text_or_null("function", line.function);
}

void write_owned_line(JsonWriter& out, const CodeLine& line) {
  write_line(out, line);
  out.text_or_null("owner", word_for(line.owner));
}

void write_frames(JsonWriter& out, std::span<const CodeLine> frames) {
  out.objects(frames, [&](const CodeLine& frame) {
    out.field("kind", word_for(frame.kind));
    if (!frame.is_mark()) write_owned_line(out, frame);
  });
}

void write_line_of(JsonWriter& out, std::string_view key, const Places& places, OriginId origin) {
  const Lines lines = lines_of(places, origin);
  if (lines.rows.empty()) return out.field(key, OptionalInt());
  out.key(key).object([&] {
    write_owned_line(out, lines.rows.front().line);
    out.field("inferred", lines.rows.front().cost.inferred_ns > 0);
  });
}

std::string line_text_of(const Places& places, OriginId origin) {
  const Lines lines = lines_of(places, origin);
  return lines.rows.empty() ? "" : brief_line_text(places, lines.rows.front(), lines.total.ns);
}

void add_long_remark(Row& row, const std::string& remark) {
  constexpr std::string_view hanging = "  ";
  const size_t width = TerminalText::width - detail_indent.size() - hanging.size();
  const std::string text = shortened(printable(remark), 2 * width);
  for (std::string indent; const std::string_view part : wrapped(text, width)) {
    add_remark(row, indent + std::string(part));
    indent = hanging;
  }
}

void add_line_remarks(Row& row, const Places& places, const Lines& lines, size_t most) {
  for (const LineCost& each : std::span(lines.rows).first(std::min(lines.rows.size(), most))) {
    if (20 * each.cost.ns >= lines.total.ns)
      add_long_remark(row, "at " + line_text(places, each, lines.total.ns));
  }
}

Row row_for_line(const Places& places, const CodeLine& line, std::vector<Cell> cells) {
  Row row{.name = line_name(places, line), .cells = std::move(cells)};
  if (const std::string source = places.source_of(line); !source.empty()) add_remark(row, source);
  return row;
}

Row row_for_line_inside(const Places& places, const CodeLine& line, std::vector<Cell> cells) {
  for (Cell& cell : cells) cell.style = Style::faint;
  // A label that would push its figures onto a second line loses the folders inside its package.
  constexpr size_t widest_label = 48;
  std::string label = places.label_of(line);
  const std::string_view file = places.short_file_of(line);
  if (label.size() > widest_label && file.find('/') < file.rfind('/'))
    label.replace(file.find('/'), file.rfind('/') - file.find('/'), "/…");
  return {.name = "  └ " + label, .cells = std::move(cells)};
}

}  // namespace gpuprofile::tool
