#include "nvprof/sheet.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "format/cells.h"
#include "text/columns.h"
#include "text/formatted.h"

namespace gpuprofile::tool::nvprof {
namespace {

/// Each is 1000 times the one before.
constexpr std::array time_scale{TimeUnit::ns, TimeUnit::us, TimeUnit::ms, TimeUnit::s};

/// How many times `number` is divided by `step` to leave at most three digits before the point.
size_t steps_in(long double number, double step, size_t most) {
  size_t steps = 0;
  for (; steps < most && std::abs(number) >= std::min(step, 999.995); ++steps) number /= step;
  return steps;
}

std::string with_digits(long double number, int digits) {
  const auto text_with = [&](size_t whole_digits) {
    return formatted("{:.{}f}", number, std::max(digits - static_cast<int>(whole_digits), 0));
  };
  // Rounding may add a digit, as it does to 9.99999.
  const std::string text = text_with(formatted("{:.0f}", std::floor(number)).size());
  return text_with(std::min(text.find('.'), text.size()));
}

}  // namespace

Times::Times(Style style, long double longest_ns) : style_(style) {
  if (!style.has_units_row() || std::ranges::count(time_scale, style.unit) > 0) return;
  // Six decimals of a millisecond are exact.
  style_.unit = longest_ns < 1e6 ? TimeUnit::us : TimeUnit::ms;
}

std::string Times::unit() const {
  return std::string(style_.has_units_row() ? word_for(style_.unit) : "");
}

std::string Times::operator()(long double ns) const {
  const bool is_bare = style_.has_units_row();
  const size_t steps = is_bare ? std::ranges::find(time_scale, style_.unit) - time_scale.begin()
                               : steps_in(ns, 1000, 3);
  const long double number = ns / std::pow(1000.0L, steps);
  if (style_.csv) return formatted("{:.6f}", number);
  if (steps == 0) return formatted("{:.0f}{}", number, is_bare ? "" : "ns");
  if (is_bare) return with_digits(number, 7);
  return with_digits(number, steps == 3 ? 6 : 5).append(word_for(time_scale.at(steps)));
}

std::string scaled_bytes(double bytes, double step, std::string_view per) {
  // Scripts know no larger unit.
  constexpr std::array<std::string_view, 4> units{"B", "KB", "MB", "GB"};
  const size_t steps = steps_in(bytes, step, units.size() - 1);
  const double number = bytes / std::pow(step, steps);
  if (steps == 0 && per.empty()) return formatted("{:.0f}B", number);
  return with_digits(number, steps == 0 ? 6 : 5).append(units.at(steps)).append(per);
}

std::string device_label(std::string_view gpu, OptionalInt device) {
  if (!device) return std::string(gpu);
  return formatted("{}{}({})", gpu, gpu.empty() ? "" : " ", *device);
}

std::string number_cell(OptionalInt number) { return number ? std::to_string(*number) : ""; }

std::string Sheet::head() const {
  std::vector<std::string> titles;
  std::vector<std::string> units;
  for (const Column& column : columns_) {
    titles.push_back(column.title);
    units.push_back(column.unit);
  }
  const bool has_units = !std::ranges::all_of(units, &std::string::empty);
  return line(titles, Line::titles) + (has_units ? line(units, Line::units) : "");
}

std::string Sheet::row(const std::vector<std::string>& texts) const {
  return line(texts, Line::values);
}

std::string Sheet::line(const std::vector<std::string>& texts, Line kind) const {
  std::string out;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = columns_[i];
    const std::string& text = texts.at(i);
    if (csv_) {
      if (i > 0) out += ',';
      const bool is_text = kind == Line::titles || (column.is_text && !text.empty());
      is_text ? cells::append_text(out, text, true) : cells::append_visible(out, text);
    } else {
      const std::string shown = printable(text.empty() && kind == Line::values ? blank_ : text);
      const size_t room = column.width - std::min(column.width, width_of(shown));
      out.append(column.width == 0 ? 2 : std::max<size_t>(room, i > 0 ? 1 : 0), ' ').append(shown);
    }
  }
  return out.erase(out.find_last_not_of(' ') + 1) + '\n';
}

}  // namespace gpuprofile::tool::nvprof
