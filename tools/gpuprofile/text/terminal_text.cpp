#include "text/terminal_text.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "base/enum_words.h"
#include "text/columns.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// ANSI parameters.
constexpr auto style_codes = std::to_array<EnumWord<Style>>({{Style::plain, ""},
                                                             {Style::strong, "1"},
                                                             {Style::faint, "2"},
                                                             {Style::accent, "36"},
                                                             {Style::alert, "1;33"}});

constexpr size_t max_paragraph_lines = 12;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

void TerminalText::line(const std::vector<Cell>& cells) {
  if (std::exchange(gap_, false)) text_ += '\n';
  size_t room = width;
  for (const Cell& cell : cells) {
    if (room == 0) break;
    const std::string text = shortened(printable(cell.text), room);
    room -= std::min(room, width_of(text));
    const std::string_view code =
        std::ranges::find(style_codes, cell.style, &EnumWord<Style>::first)->second;
    text_ += colour_ && !code.empty() ? formatted("\x1b[{}m{}\x1b[0m", code, text) : text;
  }
  text_.erase(text_.find_last_not_of(' ') + 1);
  text_ += '\n';
}

void TerminalText::paragraph(const Cell& body, const Cell& lead) {
  Cell margin{shortened(printable(lead.text), width / 2), lead.style};
  const size_t indent = width_of(margin.text);
  const std::string text = shortened(printable(body.text), max_paragraph_lines * width);
  for (const std::string_view part : wrapped(text, width - indent)) {
    line({margin, {std::string(part), body.style}});
    margin = {std::string(indent, ' ')};
  }
}

void TerminalText::heading(std::string title) {
  gap();
  line({{std::move(title), Style::strong}});
}

bool is_a_screen(int descriptor) { return isatty(descriptor) != 0 && variable("TERM") != "dumb"; }
bool takes_colour(int descriptor) {
  return is_a_screen(descriptor) && variable("NO_COLOR").empty();
}

std::string bar(double share, size_t width) {
  constexpr auto blocks =
      std::to_array<std::string_view>({" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"});
  constexpr size_t full = blocks.size() - 1;
  auto eighths = static_cast<size_t>(
      std::lround(std::clamp(share, 0.0, 1.0) * static_cast<double>(width * full)));
  std::string text;
  for (size_t column = 0; column < width; ++column) {
    text += blocks.at(std::min(eighths, full));
    eighths -= std::min(eighths, full);
  }
  return text;
}

}  // namespace gpuprofile::tool
