#include "top/recent_use.h"

#include <algorithm>

#include "text/units.h"

namespace gpuprofile::tool {
namespace {

constexpr int64_t open_seconds = 3;
constexpr size_t max_open_stretches = 32'768;

/// The time that at least one of them covers.
int64_t covered_ns(std::vector<std::pair<int32_t, int32_t>> stretches) {
  std::ranges::sort(stretches);
  int64_t total_ns = 0;
  int32_t reached = 0;
  for (const auto& [from, to] : stretches) {
    total_ns += std::max(to - std::max(from, reached), 0);
    reached = std::max(reached, to);
  }
  return total_ns;
}

}  // namespace

void RecentUse::add_settled(int64_t second, double ns) {
  int32_t& settled_ns = settled_ns_[slot_of(second)];
  settled_ns = static_cast<int32_t>(std::min<double>(settled_ns + ns, one_second_ns));
}

void RecentUse::settle_until(int64_t last_second) {
  for (auto open = open_.begin(); open != open_.end() && open->first <= last_second;
       open = open_.erase(open))
    add_settled(open->first, covered_ns(std::move(open->second)));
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
    take(from_ns / one_second_ns, Stretch(offset, offset + length));
    from_ns += length;
  }
}

void RecentUse::add_work(int64_t from_ns, int64_t to_ns) {
  for_each_second(from_ns, to_ns, [&](int64_t second, Stretch stretch) {
    std::vector<Stretch>& open = open_[second];
    if (open.size() == max_open_stretches) add_settled(second, covered_ns(std::exchange(open, {})));
    open.push_back(stretch);
  });
}

void RecentUse::add_interval(int64_t from_ns, int64_t to_ns, int64_t busy_ns) {
  const double share = ratio(std::max<int64_t>(busy_ns, 0), to_ns - from_ns);
  for_each_second(from_ns, to_ns, [&](int64_t second, Stretch stretch) {
    add_settled(second, share * (stretch.second - stretch.first));
  });
}

int64_t RecentUse::busy_ns(int64_t second) const {
  const int64_t latest = last_ns_ / one_second_ns;
  if (second > latest || second < std::max<int64_t>(latest - kept_seconds, 0)) return 0;
  const auto open = open_.find(second);
  const int64_t open_ns = open == open_.end() ? 0 : covered_ns(open->second);
  return std::min(settled_ns_[slot_of(second)] + open_ns, one_second_ns);
}

}  // namespace gpuprofile::tool
