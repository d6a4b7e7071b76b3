// How busy one device was in each of its latest seconds.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "record/records.h"

namespace gpuprofile::tool {

inline constexpr int64_t one_second_ns = 1'000'000'000;

/// Times are not negative, and second `n` begins at `n * one_second_ns`.
class RecentUse {
 public:
  static constexpr int64_t kept_seconds = 100;

  /// Work that overlaps counts once, unless its line comes seconds late.
  void add_work(int64_t from_ns, int64_t to_ns);
  /// A stretch of which only the busy time is known.
  void add_interval(int64_t from_ns, int64_t to_ns, int64_t busy_ns);

  /// Frees the memory that finding overlaps takes. Work that comes later is added to the total.
  void settle();

  int64_t busy_ns(int64_t second) const;
  /// The start of the first work, and the end of the last.
  int64_t first_ns() const { return first_ns_; }
  int64_t last_ns() const { return last_ns_; }

 private:
  /// From the start of its second.
  using PartOfSecond = std::pair<int32_t, int32_t>;

  static size_t slot_of(int64_t second) { return second % (kept_seconds + 1); }
  void add_settled(int64_t second, double ns);
  void settle_until(int64_t last_second);
  void for_each_second(int64_t from_ns, int64_t to_ns, auto&& take);
  void advance_to(int64_t to_ns);

  /// A ring of the latest second and the `kept_seconds` before it.
  std::array<int32_t, kept_seconds + 1> settled_ns_{};
  /// By second. Kept while more work that overlaps them may come.
  std::map<int64_t, std::vector<PartOfSecond>> open_;
  int64_t first_ns_ = INT64_MAX;
  int64_t last_ns_ = 0;
};

}  // namespace gpuprofile::tool
