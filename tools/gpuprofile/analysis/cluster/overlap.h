// How long each process computed, how long it communicated, and how long it did both.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>

#include "model/processes.h"
#include "model/spill/spilling_list.h"
#include "model/spill/spilling_sorter.h"
#include "text/units.h"

namespace gpuprofile::tool {

/// Work of one kind that overlaps counts once. Summed over devices.
struct Coverage {
  Total compute_ns = 0;
  Total communication_ns = 0;
  Total overlap_ns = 0;
};

class Overlap {
 public:
  struct Stretch {
    ProcessId process;
    int16_t device;
    bool communicates;
    int64_t start_ns;
    int64_t gpu_ns;

    bool operator<(const Stretch& other) const {
      return std::tie(process, device, start_ns) <
             std::tie(other.process, other.device, other.start_ns);
    }
  };

  void add(const Stretch& stretch);
  void finish();

  /// All 0 for a process that never communicated: all of its busy time is compute.
  Coverage of(ProcessId process) const;

 private:
  static constexpr size_t sorter_bytes = size_t{4} << 20;

  /// Not sorted yet, since most programs never communicate.
  SpillingList<Stretch> compute_;
  SpillingSorter<Stretch> in_order_{sorter_bytes};
  std::map<ProcessId, Coverage> processes_;
};

}  // namespace gpuprofile::tool
