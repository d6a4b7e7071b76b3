// Who wrote the logs: each process, its devices, and how it ended.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/by_name.h"
#include "record/records.h"

namespace gpuprofile::tool {

/// Numbers the processes as they are met, so it depends on the order of the lines.
using ProcessId = uint32_t;

struct ProcessSummary {
  ProcessId id = 0;
  std::string proc;
  /// Empty fields if the `process` line is missing.
  Process process;
  std::map<int64_t, Device> devices;
  std::optional<End> end;
  /// The earliest and latest times on any of its lines, from its epoch.
  OptionalInt first_seen_ns;
  OptionalInt last_seen_ns;
  /// As its threads were named with NVTX.
  std::map<int64_t, std::string> thread_names;

  /// Whether it came to its own end, and was not stopped from outside.
  bool exited() const { return end && end->signal.empty(); }
  /// As much as is known of "rank 3 (pid 4242 on n17)".
  std::string label() const;
  /// Likewise of "rank 3 of job 88123 (pid 4242 on n17)".
  std::string full_label() const;
  /// Likewise of "pid 4242 on n17".
  std::string place() const;
};

class Processes {
 public:
  ProcessId id_of(std::string_view proc);

  void add(ProcessId id, const Process& process) { all_[id].process = process; }
  void add(ProcessId id, const Device& device) { all_[id].devices[device.device] = device; }
  void add(ProcessId id, const End& end) {
    all_[id].end = end;
    saw(id, end.time_ns);
  }
  // Where two lines disagree, the greater wins, so that their order does not matter.
  void add(ProcessId id, const ThreadName& named) {
    constexpr size_t max_threads = 4096;
    auto& names = all_[id].thread_names;
    names[named.thread] = std::max(names[named.thread], named.name);
    if (names.size() > max_threads) names.erase(std::prev(names.end()));
  }
  /// Any line that has a time shows that the process was alive.
  template <class R>
  void add(ProcessId id, const R& record) {
    if constexpr (requires { record.time_ns; }) {
      saw(id, record.time_ns);
    } else if constexpr (requires { record.launch_ns; }) {
      saw(id, record.launch_ns, record.cpu_ns);
      saw(id, record.start_ns, record.gpu_ns);
    } else if constexpr (requires { record.span_ns; }) {
      saw(id, record.start_ns, record.span_ns);
    } else if constexpr (requires { record.cpu_ns; }) {
      saw(id, record.start_ns, record.cpu_ns);
    } else if constexpr (requires { record.gpu_ns; }) {
      saw(id, record.start_ns, record.gpu_ns);
    }
  }

  const ProcessSummary& operator[](ProcessId id) const { return all_[id]; }
  size_t size() const { return all_.size(); }
  /// By job, rank, host, start and pid.
  std::vector<const ProcessSummary*> sorted() const;

  /// Whether any device was a stand-in, whose figures say nothing about a GPU.
  bool simulated() const;

 private:
  void saw(ProcessId id, OptionalInt start_ns, OptionalInt length_ns = std::nullopt);

  std::vector<ProcessSummary> all_;
  ByName<ProcessId> ids_;
  ProcessId last_ = 0;
};

}  // namespace gpuprofile::tool
