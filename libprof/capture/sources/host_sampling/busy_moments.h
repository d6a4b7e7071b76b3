// Whether the GPUs were busy at a recent moment.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace gpuprofile::capture {

class BusyMoments {
 public:
  void add(int64_t device, int64_t start_ns, int64_t end_ns) {
    // No sample is worth keeping for a shorter gap.
    constexpr int64_t shortest_gap_ns = 50'000;
    Stretches& stretches = devices_[device];
    auto touching = stretches.lower_bound(start_ns - shortest_gap_ns);
    while (touching != stretches.end() && touching->second <= end_ns + shortest_gap_ns) {
      start_ns = std::min(start_ns, touching->second);
      end_ns = std::max(end_ns, touching->first);
      touching = stretches.erase(touching);
    }
    stretches.emplace_hint(touching, end_ns, start_ns);
  }

  /// Of those that have had work. With none, that is true as well.
  bool was_any_idle(int64_t time_ns) const {
    return devices_.empty() || std::ranges::any_of(devices_, [&](const auto& device) {
             const auto next = device.second.lower_bound(time_ns);
             return next == device.second.end() || next->second > time_ns;
           });
  }

  void forget_before(int64_t time_ns) {
    for (auto& [device, stretches] : devices_)
      stretches.erase(stretches.begin(), stretches.lower_bound(time_ns));
  }

 private:
  /// From each end to its start.
  using Stretches = std::map<int64_t, int64_t>;
  std::map<int64_t, Stretches> devices_;
};

}  // namespace gpuprofile::capture
