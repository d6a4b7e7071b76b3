#include "sink/held_rows.h"

#include <algorithm>

#include "base/clock.h"

namespace gpuprofile {

void HeldRows::add(const LaunchRow& row) {
  Held held{.row = row,
            .added_ns = monotonic_ns(),
            .ranges = {row.ranges.begin(), row.ranges.end()},
            .counters = {row.counters.begin(), row.counters.end()}};
  const auto keep = [&](std::string_view& text) { text = held.texts.emplace_front(text); };
  keep(held.row.name);
  keep(held.row.symbol);
  std::ranges::for_each(held.ranges, keep);
  std::ranges::for_each(held.counters, keep, &CounterValue::name);
  held.row.ranges = held.ranges;
  held.row.counters = held.counters;
  held.row.weights = {};
  const auto id_of = [](const Held& other) { return other.row.id; };
  rows_.insert(std::ranges::upper_bound(rows_, row.id, {}, id_of), std::move(held));
}

void HeldRows::release(int64_t added_by_ns, const std::function<void(const LaunchRow&)>& take) {
  const auto is_due = [&](const Held& held) { return held.added_ns <= added_by_ns; };
  const auto end = std::find_if(rows_.rbegin(), rows_.rend(), is_due).base();
  for (auto held = rows_.begin(); held != end; ++held) take(held->row);
  rows_.erase(rows_.begin(), end);
}

}  // namespace gpuprofile
