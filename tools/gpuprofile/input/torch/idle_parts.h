// The stretches in which no GPU had work, cut into parts that each get a sample of the host.
#pragma once

#include <algorithm>
#include <optional>

#include "input/torch/trace.h"

namespace gpuprofile::tool::torch {

struct Stretch {
  int64_t start_ns = 0;
  int64_t end_ns = 0;

  int64_t middle_ns() const { return start_ns + ((end_ns - start_ns) / 2); }
  auto key() const { return start_ns; }
};

class IdleParts {
 public:
  void add_work(const Stretch& busy) { busy_.add(busy); }

  /// In the order of time, once all work is added. Empty after the last.
  std::optional<Stretch> next() {
    if (parts_left_ == 0 && !find_gap()) return std::nullopt;
    const int64_t start_ns = gap_.start_ns;
    gap_.start_ns += (gap_.end_ns - start_ns) / parts_left_--;
    return Stretch{start_ns, gap_.start_ns};
  }

 private:
  /// The report blames no shorter gap on the host.
  static constexpr int64_t shortest_ns = 100'000;
  static constexpr int64_t most_parts = 32;

  bool find_gap() {
    if (!busy_until_ns_) work_ = busy_.first();
    for (; work_ != nullptr && parts_left_ == 0; work_ = busy_.next()) {
      gap_ = {busy_until_ns_.value_or(work_->start_ns), work_->start_ns};
      parts_left_ = std::clamp<int64_t>((gap_.end_ns - gap_.start_ns) / shortest_ns, 0, most_parts);
      busy_until_ns_ = std::max(gap_.start_ns, work_->end_ns);
    }
    return parts_left_ > 0;
  }

  SpillingSorter<Stretch, ByKey<Stretch>> busy_{sorter_bytes};
  const Stretch* work_ = nullptr;
  OptionalInt busy_until_ns_;
  /// What is left of it.
  Stretch gap_;
  int64_t parts_left_ = 0;
};

}  // namespace gpuprofile::tool::torch
