#include "base/suggest.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace gpuprofile {
namespace {

/// Levenshtein's distance, a row at a time.
size_t edits(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string nearest(std::string_view word, std::span<const std::string> candidates) {
  // No valid word is this long, and the search takes time in proportion to the length.
  constexpr size_t max_compared_bytes = 160;
  const std::string wanted = lower_case(word.substr(0, max_compared_bytes));
  std::string_view best;
  size_t fewest = SIZE_MAX;
  for (const std::string& candidate : candidates) {
    const size_t count = edits(wanted, lower_case(candidate));
    if (count >= fewest) continue;
    fewest = count;
    best = candidate;
  }
  return std::string(best);
}

}  // namespace gpuprofile
