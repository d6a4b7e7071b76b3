// The table of --print-gpu-trace.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "format/launch_row.h"
#include "model/spill/spilling_sorter.h"
#include "nvprof/sheet.h"

namespace gpuprofile::tool::nvprof {

/// What nvprof called it: a kernel's signature, or something like "[CUDA memcpy HtoD]".
std::string activity_name(const LaunchRow& row);

/// Launches wait on disk, since they are printed by process and then by start.
class Trace {
 public:
  explicit Trace(Style style) : style_(style) {}

  void add(size_t process, const LaunchRow& row);
  /// Calls `introduce` before the table of each process.
  void print(const Print& out, const std::function<void(size_t process)>& introduce);

 private:
  struct Entry {
    size_t process = 0;
    OptionalInt start_ns, gpu_ns, id, context, stream, regs, smem_static, smem_dynamic, bytes;
    size_t arrival = 0;
    std::optional<Extent> grid, block;
    const std::string *name, *device, *from, *to;
    bool is_kernel = false;

    bool operator<(const Entry& other) const {
      return std::tie(process, start_ns, arrival) <
             std::tie(other.process, other.start_ns, other.arrival);
    }
  };

  const std::string* kept(std::string text) { return &*texts_.insert(std::move(text)).first; }
  Sheet sheet(const Times& starts, const Times& durations) const;
  std::vector<std::string> cells_of(const Entry& entry, const Times& starts,
                                    const Times& durations) const;

  Style style_;
  std::set<std::string> texts_;
  SpillingSorter<Entry> entries_;
  size_t added_ = 0;
  int64_t latest_start_ns_ = 0;
  int64_t longest_ns_ = 0;
};

}  // namespace gpuprofile::tool::nvprof
