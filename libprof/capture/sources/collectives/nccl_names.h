// NCCL's names for its operations and its types.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text.h"
#include "record/records.h"

namespace gpuprofile::capture {

/// From "AllReduce". `none` for a function that moves no data, or that we do not know.
inline CollectiveOp nccl_op_named(std::string_view name) {
  using enum CollectiveOp;
  static constexpr auto ops = std::to_array<std::pair<std::string_view, CollectiveOp>>({
      {"AllReduce", all_reduce},
      {"AllGather", all_gather},
      {"ReduceScatter", reduce_scatter},
      {"AlltoAll", all_to_all},
      {"Broadcast", broadcast},
      {"Reduce", reduce},
      {"Gather", gather},
      {"Scatter", scatter},
      {"Send", send},
      {"Recv", receive},
  });
  const auto* found = std::ranges::find(ops, name, [](const auto& row) { return row.first; });
  return found == ops.end() ? none : found->second;
}

/// The first number in a type's name is its bits, as in "ncclBfloat16" and "ncclFloat8e4m3".
inline OptionalInt nccl_type_bytes(std::string_view type) {
  const auto* const first = std::ranges::find_if(type, is_digit);
  const OptionalInt bits = parse_natural({first, std::find_if_not(first, type.end(), is_digit)});
  return bits && *bits % 8 == 0 ? unless_zero(*bits / 8) : std::nullopt;
}

}  // namespace gpuprofile::capture
