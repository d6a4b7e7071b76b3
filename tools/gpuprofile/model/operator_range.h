// The names of the ranges that PyTorch's emit_nvtx puts around each operator, such as
// "aten::mm, seq = 8, op_id = 203, sizes = [[64, 256], [256, 7]], input_op_ids = [(196,0),
// (0,-1)]".
#pragma once

#include <optional>
#include <string_view>

namespace gpuprofile::tool {

/// Any other range's name stays whole.
inline std::string_view without_operator_details(std::string_view name) {
  for (size_t comma = 0; (comma = name.find(',', comma)) != std::string_view::npos; ++comma) {
    for (const std::string_view key :
         {", seq = ", ", op_id = ", ", stashed seq = ", ", sizes = "}) {
      if (name.substr(comma).starts_with(key)) return name.substr(0, comma);
    }
  }
  return name;
}

struct OperatorRange {
  std::string_view name;
  /// Of its inputs, as PyTorch lists them. Empty if it was not asked to.
  std::string_view shapes;
};

/// Empty if the range is no operator's.
inline std::optional<OperatorRange> operator_of_range(std::string_view range) {
  constexpr std::string_view sizes = ", sizes = ";
  const std::string_view name = without_operator_details(range);
  if (name.size() == range.size()) return std::nullopt;
  const size_t at = range.find(sizes, name.size());
  if (at == std::string_view::npos) return OperatorRange{name};
  const std::string_view rest = range.substr(at + sizes.size());
  return OperatorRange{name, rest.substr(0, rest.find(", input_op_ids = "))};
}

}  // namespace gpuprofile::tool
