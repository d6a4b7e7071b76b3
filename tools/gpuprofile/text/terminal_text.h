// Text for a terminal. All that is added is made printable, and made to fit the width.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gpuprofile::tool {

enum class Style : uint8_t { plain, strong, faint, accent, alert };

struct Cell {
  std::string text;
  Style style = Style::plain;
};

class TerminalText {
 public:
  static constexpr size_t width = 100;

  explicit TerminalText(bool colour) : colour_(colour) {}

  /// Cells side by side, cut short at the right edge.
  void line(const std::vector<Cell>& cells);
  /// Wrapped, with `lead` before its first line and as many spaces before the others.
  void paragraph(const Cell& body, const Cell& lead = {});
  /// An empty line before whatever comes next, unless that is the first.
  void gap() { gap_ = !text_.empty(); }
  void heading(std::string title);

  size_t lines() const { return static_cast<size_t>(std::ranges::count(text_, '\n')); }
  const std::string& text() const { return text_; }

 private:
  bool colour_;
  bool gap_ = false;
  std::string text_;
};

/// Whether the descriptor is a terminal that can be drawn on.
bool is_a_screen(int descriptor);
/// Whether it is, and NO_COLOR does not forbid colour.
bool takes_colour(int descriptor);

/// `share` of `width` columns, in eighths of a column, padded with spaces.
std::string bar(double share, size_t width);

}  // namespace gpuprofile::tool
