#include "metrics/old_names.h"

#include "base/text.h"

namespace gpuprofile::metrics {
namespace {

constexpr std::string_view table =
#include "counter_names.inc"
    ;

}  // namespace

std::vector<OldName> old_names() {
  const std::vector lines = split(table, '\n');
  std::vector<OldName> names;
  for (size_t row = 1; row < lines.size(); ++row) {
    const std::vector cells = split(lines[row], '\t');
    names.push_back({.name = cells.at(0),
                     .kind = from_word<NameKind>(cells.at(1)),
                     .expressions = split(cells.at(2), '|'),
                     .nearest = cells.at(3),
                     .unit = cells.at(4),
                     .checked = cells.at(5) == "yes",
                     .meaning = cells.at(6)});
  }
  return names;
}

}  // namespace gpuprofile::metrics
