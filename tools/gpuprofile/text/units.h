// Numbers as a person would write them.
#pragma once

#include <string>
#include <string_view>

namespace gpuprofile::tool {

/// A sum of int64_t values, which no log is long enough to overflow.
using Total = __int128_t;

/// "1,234,567"
std::string grouped(Total number);
/// "1 launch", "2,048 launches". An empty `many` adds an s.
std::string counted(Total number, std::string_view one, std::string_view many = {});
/// Whole numbers in full, and others to three digits: "65,536", "0.375".
std::string number_text(double number);

/// "850 ns", "12.6 µs", "1.50 min"
std::string time_text(Total ns);
/// "512 B", "1.00 MiB"
std::string bytes_text(Total bytes);
/// "25.6 GB/s", in the decimal units in which links and memories are rated.
std::string bandwidth_text(double bytes_per_second);

/// "850 J", "1.20 kWh"
std::string energy_text(Total millijoules);

/// That share of it, rounded towards zero.
inline Total part_of(Total number, double share) {
  return static_cast<Total>(static_cast<long double>(number) * share);
}
/// 0 if `whole` is.
double ratio(Total part, Total whole);
/// "61.2%". Only none and all are ever shown as 0% and 100%.
std::string percent_text(double share);

}  // namespace gpuprofile::tool
