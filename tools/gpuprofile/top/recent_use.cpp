#include "top/recent_use.h"

#include <algorithm>

#include "model/intervals.h"

namespace gpuprofile::tool {
namespace {

constexpr int64_t open_seconds = 3;
constexpr size_t max_open_stretches = 32'768;

}  // namespace

void RecentUse::add_settled(int64_t second, double ns) {
  int32_t& settled_ns = settled_ns_[slot_of(second)];
  settled_ns = static_cast<int32_t>(std::min<double>(settled_ns + ns, one_second_ns));
}

void RecentUse::settle_until(int64_t last_second) {
  for (auto open = open_.begin(); open != open_.end() && open->first <= last_second;
       open = open_.erase(open))
    add_settled(open->first, length_of_union(std::move(open->second)));
}

void RecentUse::settle() { settle_until(INT64_MAX); }

void RecentUse::advance_to(int64_t to_ns) {
  const int64_t before = last_ns_ / one_second_ns;
  last_ns_ = std::max(last_ns_, to_ns);
  const int64_t latest = last_ns_ / one_second_ns;
  if (latest == before) return;
  settle_until(latest - open_seconds);
  for (int64_t second = std::max(before + 1, latest - kept_seconds); second <= latest; ++second)
    settled_ns_[slot_of(second)] = 0;
}

void RecentUse::for_each_second(int64_t from_ns, int64_t to_ns, auto&& take) {
  first_ns_ = std::min(first_ns_, from_ns);
  advance_to(to_ns);
  from_ns = std::max(from_ns, ((last_ns_ / one_second_ns) - kept_seconds) * one_second_ns);
  while (from_ns < to_ns) {
    const int64_t offset = from_ns % one_second_ns;
    const int64_t length = std::min(one_second_ns - offset, to_ns - from_ns);
    take(from_ns / one_second_ns, PartOfSecond(offset, offset + length));
    from_ns += length;
  }
}

void RecentUse::add_work(int64_t from_ns, int64_t to_ns) {
  for_each_second(from_ns, to_ns, [&](int64_t second, PartOfSecond stretch) {
    std::vector<PartOfSecond>& open = open_[second];
    if (open.size() == max_open_stretches)
      add_settled(second, length_of_union(std::exchange(open, {})));
    open.push_back(stretch);
  });
}

void RecentUse::add_interval(int64_t from_ns, int64_t to_ns, int64_t busy_ns) {
  const double share = ratio(std::max<int64_t>(busy_ns, 0), to_ns - from_ns);
  for_each_second(from_ns, to_ns, [&](int64_t second, PartOfSecond stretch) {
    add_settled(second, share * (stretch.second - stretch.first));
  });
}

int64_t RecentUse::busy_ns(int64_t second) const {
  const int64_t latest = last_ns_ / one_second_ns;
  if (second > latest || second < std::max<int64_t>(latest - kept_seconds, 0)) return 0;
  const auto open = open_.find(second);
  const Total open_ns = open == open_.end() ? 0 : length_of_union(open->second);
  return std::min(settled_ns_[slot_of(second)] + static_cast<int64_t>(open_ns), one_second_ns);
}

}  // namespace gpuprofile::tool
