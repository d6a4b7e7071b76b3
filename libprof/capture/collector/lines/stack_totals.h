// `stack_total` lines: how the launches in summaries divide among their Python stacks.
#pragma once

#include <map>
#include <tuple>

#include "capture/collector/lines/ever_rarer.h"
#include "sink/log.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class StackTotals {
 public:
  explicit StackTotals(Log& log) : log_(log) {}

  /// The texts are never freed.
  struct Key {
    OperationKind kind{};
    std::string_view name;
    std::string_view symbol;
    int64_t stack = 0;
    bool estimated = false;

    auto operator<=>(const Key&) const = default;
  };

  void add(const Key& key, int64_t count, int64_t total_ns) {
    constexpr size_t max_totals = 1U << 14U;
    if (totals_.size() == max_totals && !totals_.contains(key)) write();
    auto& [launches, ns] = totals_[key];
    launches += count;
    ns += total_ns;
  }

  void tick(int64_t now_ns) {
    if (!totals_.empty() && due_.is_due(now_ns)) write();
  }

  void write() {
    for (const auto& [key, total] : std::exchange(totals_, {})) {
      log_.write(StackTotal{key.kind, std::string(key.name), std::string(key.symbol), key.stack,
                            total.first, total.second, key.estimated});
    }
  }

 private:
  Log& log_;
  std::map<Key, std::pair<int64_t, int64_t>> totals_;
  EverRarer due_;
};

}  // namespace gpuprofile::capture
