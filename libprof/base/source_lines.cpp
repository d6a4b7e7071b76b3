#include "base/source_lines.h"

#include "base/text.h"
#include "base/utf8.h"

namespace gpuprofile {
namespace {

std::string for_display(std::string_view line) {
  constexpr size_t max_line_bytes = 240;
  std::string text;
  for (line = trim(line); !line.empty() && text.size() < max_line_bytes;) {
    const size_t bytes = first_character(line).bytes;
    text += line[0] == '\t' ? " " : line.substr(0, bytes);
    line.remove_prefix(bytes);
  }
  return line.empty() ? text : text + "…";
}

}  // namespace

std::vector<std::string> source_lines_in(std::string_view text) {
  text = without_byte_order_mark(text);
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(for_display(text.substr(0, end)));
    text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
  }
  return lines;
}

}  // namespace gpuprofile
