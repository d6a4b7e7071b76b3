#include "text/units.h"

#include <array>
#include <cmath>
#include <span>

#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

constexpr auto time_units = std::to_array<Unit>(
    {{"ns", 1}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"min", 60e9}, {"h", 3600e9}});
constexpr auto byte_units = std::to_array<Unit>({{"B", 1},
                                                 {"KiB", 0x1p10},
                                                 {"MiB", 0x1p20},
                                                 {"GiB", 0x1p30},
                                                 {"TiB", 0x1p40},
                                                 {"PiB", 0x1p50}});
constexpr auto bandwidth_units =
    std::to_array<Unit>({{"B/s", 1}, {"kB/s", 1e3}, {"MB/s", 1e6}, {"GB/s", 1e9}, {"TB/s", 1e12}});
constexpr auto energy_units =
    std::to_array<Unit>({{"mJ", 1}, {"J", 1e3}, {"kJ", 1e6}, {"kWh", 3.6e9}, {"MWh", 3.6e12}});

/// From here on, a number with three digits would be rounded up to four.
constexpr double four_digits = 999.5;

std::string three_digits(double number) {
  const double size = std::abs(number);
  if (size < 0.9995 || size >= 1e15) return formatted("{:.3g}", number);
  if (size < 9.995) return formatted("{:.2f}", number);
  if (size < 99.95) return formatted("{:.1f}", number);
  return grouped(std::llround(number));
}

/// In the smallest unit that needs no fourth digit.
std::string scaled(double amount, std::span<const Unit> units) {
  while (units.size() > 1 && std::abs(amount) >= four_digits * units.front().size) {
    units = units.subspan(1);
  }
  const auto [name, size] = units.front();
  return formatted("{} {}", size == 1 ? number_text(amount) : three_digits(amount / size), name);
}

}  // namespace

std::string grouped(Total number) {
  std::string text = formatted("{}", number);
  const size_t sign = number < 0 ? 1 : 0;
  for (size_t end = text.size(); end > 3 + sign; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string counted(Total number, std::string_view one, std::string_view many) {
  if (number == 1) return formatted("1 {}", one);
  return many.empty() ? formatted("{} {}s", grouped(number), one)
                      : formatted("{} {}", grouped(number), many);
}

std::string number_text(double number) {
  const bool whole = std::abs(number) < 100 && number == std::trunc(number);
  return whole ? grouped(std::llround(number)) : three_digits(number);
}

std::string time_text(Total ns) { return scaled(static_cast<double>(ns), time_units); }
std::string bytes_text(Total bytes) { return scaled(static_cast<double>(bytes), byte_units); }
std::string bandwidth_text(double bytes_per_second) {
  return scaled(bytes_per_second, bandwidth_units);
}
std::string energy_text(Total millijoules) {
  return scaled(static_cast<double>(millijoules), energy_units);
}

double ratio(Total part, Total whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::string percent_text(double share) {
  if (share == 0 || share == 1) return formatted("{:.0f}%", share * 100);
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1) return "99.9%";
  return formatted("{:.1f}%", share * 100);
}

}  // namespace gpuprofile::tool
