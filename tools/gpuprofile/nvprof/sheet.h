// Tables and figures as nvprof laid them out, in text and in CSV.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "record/records.h"

namespace gpuprofile::tool::nvprof {

using Print = std::function<void(std::string_view)>;

enum class TimeUnit : uint8_t { ns, us, ms, s, by_column, by_value };
constexpr auto words_of(TimeUnit /*any*/) {
  using enum TimeUnit;
  return std::to_array<EnumWord<TimeUnit>>(
      {{ns, "ns"}, {us, "us"}, {ms, "ms"}, {s, "s"}, {by_column, "col"}, {by_value, "auto"}});
}

struct Style {
  bool csv = false;
  TimeUnit unit = TimeUnit::by_value;

  /// Units then stand in a row below the header, and not after each number.
  bool has_units_row() const { return csv || unit != TimeUnit::by_value; }
};

/// How one column gives its times.
class Times {
 public:
  Times(Style style, long double longest_ns);

  /// Empty if each time has its own.
  std::string unit() const;
  std::string operator()(long double ns) const;

 private:
  Style style_;
};

/// Five digits and a unit, such as "9.3842GB/s". `step` is 1000 or 1024.
std::string scaled_bytes(double bytes, double step, std::string_view per = "");

/// "NVIDIA H100 (0)"
std::string device_label(std::string_view gpu, OptionalInt device);

/// Empty if it was not measured.
std::string number_cell(OptionalInt number);

struct Column {
  std::string title;
  /// With the blanks before it. 0: flush left, as the last column is.
  size_t width = 0;
  /// In CSV, its cells are in quotes.
  bool is_text = false;
  std::string unit;
};

class Sheet {
 public:
  /// In text, an empty cell shows `blank`.
  Sheet(bool csv, std::vector<Column> columns, std::string_view blank = "")
      : csv_(csv), columns_(std::move(columns)), blank_(blank) {}

  /// The titles, and the units if a column has one.
  std::string head() const;
  std::string row(const std::vector<std::string>& texts) const;

 private:
  enum class Line : uint8_t { titles, units, values };
  std::string line(const std::vector<std::string>& texts, Line kind) const;

  bool csv_;
  std::vector<Column> columns_;
  std::string_view blank_;
};

}  // namespace gpuprofile::tool::nvprof
