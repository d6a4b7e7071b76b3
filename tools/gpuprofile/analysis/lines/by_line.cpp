#include "analysis/lines/by_line.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "symbols/python_lines.h"

namespace gpuprofile::tool {
namespace {

constexpr std::array cost_figures{&Cost::ns,          &Cost::bytes,           &Cost::count,
                                  &Cost::backward_ns, &Cost::inferred_ns,     &Cost::estimated_ns,
                                  &Cost::sampled_ns,  &Cost::inferred_idle_ns};

Cost portion_of(Cost cost, const Portion& portion) {
  if (portion.to - portion.from == portion.whole) return cost;
  for (const auto figure : cost_figures) cost.*figure = portion.of(cost.*figure);
  for (Total& ns : cost.idle.ns) ns = portion.of(ns);
  return cost;
}

}  // namespace

Cost& Cost::operator+=(const Cost& more) {
  for (const auto figure : cost_figures) this->*figure += more.*figure;
  idle += more.idle;
  return *this;
}

void ByLine::add(OriginId origin, const Cost& cost) {
  const Origin& from = places_.origin(origin);
  for (const auto& [stack, portion, borrowed] : places_.stacks_of(from)) {
    Cost part = portion_of(cost, portion);
    const auto place = stack ? places_.place_of(*stack, from.symbol()) : std::nullopt;
    if (!place) {
      rest_ += part;
      continue;
    }
    if (place->backward) part.backward_ns = part.ns;
    if (place->inferred || borrowed) {
      part.inferred_ns = part.ns;
      part.inferred_idle_ns = part.idle.total();
    }
    if (from.is_host_sample()) part.sampled_ns = part.idle[Cause::host];
    Tally& tally = add_to(tallies_, place->line, part);
    if (place->library) add_to(tally.inside, *place->library, part);
  }
}

// Of the functions that share a line, the same one must name it whatever the order of the stacks.
ByLine::Tally& ByLine::add_to(Tallies& tallies, const CodeLine& line, const Cost& cost) {
  const auto rank = [](const CodeLine& each) {
    return std::pair(is_anonymous(each.function), each);
  };
  Tally& tally = tallies.try_emplace({line.file, line.line}, Tally{line}).first->second;
  if (rank(line) < rank(tally.line)) tally.line = line;
  tally.cost += cost;
  return tally;
}

std::vector<LineCost> ByLine::sorted(const Tallies& tallies) {
  std::vector<LineCost> rows;
  rows.reserve(tallies.size());
  for (const auto& [key, tally] : tallies)
    rows.push_back({tally.line, tally.cost, sorted(tally.inside)});
  std::ranges::stable_sort(rows, std::greater(), [](const LineCost& row) {
    return std::tuple(row.cost.ns, row.cost.bytes, row.cost.idle.total());
  });
  return rows;
}

Lines ByLine::lines() const {
  Lines lines{.rows = sorted(tallies_), .rest = rest_, .total = rest_};
  for (const LineCost& row : lines.rows) lines.total += row.cost;
  return lines;
}

Lines lines_of(const Places& places, OriginId origin) {
  constexpr Total certainty = 1'000'000;
  ByLine by_line(places);
  by_line.add(origin, {.ns = certainty});
  return by_line.lines();
}

Lines lines_of(const Places& places, const OriginTimes& times) {
  ByLine by_line(places);
  Total left_out_ns = times.total_ns();
  for (const auto& [origin, ns] : times.entries()) {
    if (ns > 0) by_line.add(origin, {.ns = ns});
    left_out_ns -= ns;
  }
  by_line.add_to_rest({.ns = std::max<Total>(left_out_ns, 0)});
  return by_line.lines();
}

}  // namespace gpuprofile::tool
