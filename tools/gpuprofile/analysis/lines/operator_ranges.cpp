#include "analysis/lines/operator_ranges.h"

namespace gpuprofile::tool {
namespace {

/// Dropping the last in sorted order keeps the same ones whatever the order of the lines.
void keep_first(auto& map, size_t most) {
  if (map.size() > most) map.erase(std::prev(map.end()));
}

void add_shapes(OperatorRanges::Tally& tally, std::string_view shapes, const OriginWork& work) {
  entry(tally.by_shapes, shapes) += work;
  keep_first(tally.by_shapes, OperatorRanges::max_shapes);
}

}  // namespace

void OperatorRanges::add_to(const OperatorRange& range, NameId kernel, const OriginWork& work) {
  by_kernel_[kernel] += work;
  Tally& tally = entry(operators_, range.name.substr(0, max_text_bytes));
  tally.work += work;
  if (range.shapes.size() > max_text_bytes) {
    add_shapes(tally, std::string(range.shapes.substr(0, max_text_bytes)) + "…", work);
  } else if (!range.shapes.empty()) {
    add_shapes(tally, range.shapes, work);
  }
  keep_first(operators_, max_operators);
}

void OperatorRanges::merge(const OperatorRanges& other) {
  for (const auto& [kernel, work] : other.by_kernel_) by_kernel_[kernel] += work;
  for (const auto& [name, more] : other.operators_) {
    Tally& tally = operators_[name];
    tally.work += more.work;
    for (const auto& [shapes, work] : more.by_shapes) add_shapes(tally, shapes, work);
    keep_first(operators_, max_operators);
  }
}

}  // namespace gpuprofile::tool
