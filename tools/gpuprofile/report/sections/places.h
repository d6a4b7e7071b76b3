// What the sections say alike about lines of code.
#pragma once

#include <span>

#include "analysis/lines/by_line.h"
#include "text/json_writer.h"
#include "text/table.h"

namespace gpuprofile::tool {

/// The keys `file`, `line` and `function`.
void write_line(JsonWriter& out, const CodeLine& line);
/// Those, and `owner`.
void write_owned_line(JsonWriter& out, const CodeLine& line);
/// A list of frames, each with its `kind`.
void write_frames(JsonWriter& out, std::span<const CodeLine> frames);
/// An object with the origin's likeliest line, or null.
void write_line_of(JsonWriter& out, std::string_view key, const Places& places, OriginId origin);

/// The origin's likeliest line, as in a sentence. Empty if it has none.
std::string line_text_of(const Places& places, OriginId origin);

/// A remark that may take two lines.
void add_long_remark(Row& row, const std::string& remark);
/// A remark for each of the first lines that holds a twentieth of the time: "at train.py:9 (62%)".
void add_line_remarks(Row& row, const Places& places, const Lines& lines, size_t most);

/// A row that is named for the line, with its source text below it if that is known.
Row row_for_line(const Places& places, const CodeLine& line, std::vector<Cell> cells);
/// For a library's line inside the row before.
Row row_for_line_inside(const Places& places, const CodeLine& line, std::vector<Cell> cells);

}  // namespace gpuprofile::tool
