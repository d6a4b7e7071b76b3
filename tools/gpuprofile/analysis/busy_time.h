// How long each device had work, counting work that overlaps once. The Timeline fills it in.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "analysis/time_bins.h"
#include "model/processes.h"
#include "text/units.h"

namespace gpuprofile::tool {

/// Of one device, or summed over several.
struct Usage {
  Total busy_ns = 0;
  /// From the start of the first operation to the end of the last, while tracing was on.
  Total span_ns = 0;
  int64_t devices = 0;

  /// Empty if no operation had both a start and a time.
  std::optional<Total> if_known(Total ns) const {
    return devices > 0 ? std::optional(ns) : std::nullopt;
  }
};

class BusyTime {
 public:
  void add_device(ProcessId process, Total busy_ns, Total span_ns) {
    for (Usage* usage : {&processes_[process], &total_}) {
      usage->busy_ns += busy_ns;
      usage->span_ns += span_ns;
      ++usage->devices;
    }
  }

  /// These three count from the first operation on the device.
  void add_work(Total from_ns, Total to_ns, Total busy_ns) { busy_.add(from_ns, to_ns, busy_ns); }
  void add_life(Total to_ns) { alive_.add(0, to_ns, to_ns); }
  void add_untraced(Total from_ns, Total to_ns) { untraced_.add(from_ns, to_ns, to_ns - from_ns); }

  Usage of(ProcessId process) const {
    const auto found = processes_.find(process);
    return found == processes_.end() ? Usage{} : found->second;
  }
  const Usage& total() const { return total_; }

  /// From the first operation to the last, on the device where that is longest.
  Total longest_ns() const { return alive_.end_ns(); }
  /// For each of that many equal parts of it, the busy share of the devices still in use. It is
  /// negative where tracing was off.
  std::vector<double> over_time(size_t parts) const {
    std::vector<double> shares = busy_.in_parts(parts, longest_ns());
    const std::vector<double> alive = alive_.in_parts(parts, longest_ns());
    const std::vector<double> untraced = untraced_.in_parts(parts, longest_ns());
    for (size_t part = 0; part < parts; ++part) {
      const double traced = alive[part] - untraced[part];
      shares[part] = traced > 0 ? shares[part] / traced : 0;
      if (shares[part] == 0 && untraced[part] > traced) shares[part] = -1;
    }
    return shares;
  }

 private:
  std::map<ProcessId, Usage> processes_;
  Usage total_;
  TimeBins busy_;
  TimeBins alive_;
  TimeBins untraced_;
};

}  // namespace gpuprofile::tool
