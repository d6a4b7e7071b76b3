#include "input/torch/exchanges.h"

#include <array>
#include <utility>

#include "base/text.h"
#include "format/cells.h"
#include "input/torch/json_text.h"
#include "model/durations.h"
#include "text/formatted.h"

namespace gpuprofile::tool::torch {
namespace {

/// PyTorch spells them in many ways, such as "_allgather_base" and "all_gather". The first that the
/// name begins with counts.
CollectiveOp op_named(std::string_view name) {
  using enum CollectiveOp;
  constexpr auto ops = std::to_array<std::pair<std::string_view, CollectiveOp>>({
      {"allreduce", all_reduce},
      {"barrier", all_reduce},
      {"allgather", all_gather},
      {"reducescatter", reduce_scatter},
      {"alltoall", all_to_all},
      {"broadcast", broadcast},
      {"reduce", reduce},
      {"gather", gather},
      {"scatter", scatter},
      {"send", send},
      {"recv", receive},
  });
  const std::string key = cells::column_key(name);
  for (const auto& [start, op] : ops) {
    if (key.starts_with(start)) return op;
  }
  return none;
}

OptionalInt bytes_of_type(std::string_view type) {
  constexpr auto sizes = std::to_array<std::pair<std::string_view, int64_t>>({
      {"Byte", 1},
      {"Char", 1},
      {"Bool", 1},
      {"Short", 2},
      {"Half", 2},
      {"BFloat16", 2},
      {"Int", 4},
      {"Float", 4},
      {"Long", 8},
      {"Double", 8},
      {"ComplexFloat", 8},
      {"ComplexDouble", 16},
  });
  if (type.starts_with("Float8_")) return 1;
  const auto* found = std::ranges::find(sizes, type, [](const auto& each) { return each.first; });
  return found == sizes.end() ? std::nullopt : OptionalInt(found->second);
}

/// The place of `rank` in a list such as "[0, 4]". PyTorch cuts a long list short.
OptionalInt place_in(std::string_view ranks, int64_t rank) {
  ranks = ranks.substr(std::min<size_t>(1, ranks.size()));
  for (int64_t place = 0;
       const std::string_view each : split(ranks.substr(0, ranks.find(']')), ',')) {
    const OptionalInt listed = parse_natural(trim(each));
    if (!listed) break;
    if (listed == rank) return place;
    ++place;
  }
  return std::nullopt;
}

}  // namespace

Exchange exchange_in(std::string_view args, const std::function<TextId(std::string_view)>& intern) {
  using enum CollectiveOp;
  const auto text = [&](std::string_view key) { return text_of(member_of(args, key)); };
  const auto number = [&](std::string_view key) {
    return integer_of(member_of(args, key)).value_or(missing);
  };
  Exchange exchange{.size = number("Group size"),
                    .operator_id = number("External id"),
                    .group = intern(text("Process Group Name")),
                    .ranks = intern(text("Process Group Ranks")),
                    .op = op_named(text("Collective name"))};
  if (is_point_to_point(exchange.op))
    exchange.peer = number(exchange.op == send ? "Dst Rank" : "Src Rank");

  // The whole array is the larger of the two. Only the root of a gather or scatter knows it.
  const int64_t in = number("In msg nelems");
  const int64_t elements = exchange.op == all_to_all ? in : std::max(in, number("Out msg nelems"));
  const OptionalInt each = bytes_of_type(text("dtype"));
  if (each && elements > 0 && exchange.op != gather && exchange.op != scatter)
    exchange.bytes = saturated(Total{elements} * *each);
  return exchange;
}

void Exchanges::begin_step(int64_t step) {
  if (std::exchange(step_, step) != step) counts_.clear();
}

const Exchanges::Group& Exchanges::group_of(const Exchange& exchange) {
  const auto [found, is_new] = groups_.try_emplace({exchange.group, exchange.ranks});
  Group& group = found->second;
  if (!is_new) return group;
  const Process& process = trace_.process;
  const std::string_view ranks = trace_.names[exchange.ranks];
  // Groups that were split from one another can have the same name, but not the same members.
  group.name = trim(formatted("{} {}", trace_.names[exchange.group], ranks));
  if (process.rank) group.member = place_in(ranks, *process.rank);
  if (!group.member && process.world_size == exchange.size) group.member = process.rank;
  emit_(Communicator{group.name, if_given(exchange.size), group.member});
  return group;
}

void Exchanges::add(const Exchange& exchange, const Operation& kernel) {
  constexpr int64_t calls_per_step = 1'000'000;
  const Group& group = group_of(exchange);
  Collective line{{group.name, exchange.op, if_given(exchange.bytes)}};
  line.member = group.member;
  line.peer = if_given(exchange.peer);
  line.id = kernel.id;
  line.start_ns = kernel.start_ns;
  line.gpu_ns = kernel.gpu_ns;
  line.continued = std::exchange(last_operator_id_, exchange.operator_id) == exchange.operator_id &&
                   exchange.operator_id > 0;

  const bool is_apart = is_point_to_point(line.op) || line.op == CollectiveOp::all_to_all;
  int64_t& count = counts_[{&group, is_apart ? line.op : CollectiveOp::none, exchange.peer}];
  if (!line.continued) ++count;
  // Before PyTorch 2.3, a kernel does not say which group of that size it is for.
  const bool is_told_apart =
      exchange.group != TextId{} || trace_.process.world_size == exchange.size;
  if (is_told_apart) line.seq = (step_ * calls_per_step) + count - 1;
  emit_(line);
}

}  // namespace gpuprofile::tool::torch
