// Numbers as spreadsheets of any country save them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpuprofile::tool::tables {

/// What a column holds, which settles how most marks in its numbers are meant.
enum class Quantity : uint8_t {
  whole,
  /// Written with decimals, as times and shares are.
  measure,
  /// Either: a counter.
  any,
  /// Either, from a program that writes thousands separators and never three decimals: ncu.
  grouped
};

/// A number could be read in two ways, or has lost digits. `cause` follows the number in a
/// sentence.
struct Doubt {
  std::string cause;
};

/// Learns the decimal mark of one table from its numbers, and holds the rest of them to it.
class Numbers {
 public:
  /// The mark that goes with the table's delimiter.
  explicit Numbers(char usual_mark = '.') : usual_mark_(usual_mark) {}

  /// Empty if the text is no finite number. Throws Doubt.
  std::optional<long double> read(std::string_view text, Quantity quantity);

 private:
  /// The decimal mark of this number, or 0.
  char mark_of(std::string_view digits, Quantity quantity) const;

  char usual_mark_;
  char seen_mark_ = 0;
};

}  // namespace gpuprofile::tool::tables
