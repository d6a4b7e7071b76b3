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
#include "text/units.h"

namespace gpuprofile::tool {

/// Numbers the processes as they are met, so it depends on the order of the lines.
enum ProcessId : uint32_t {};

struct ProcessSummary {
  ProcessId id{};
  /// Its place in `sorted_with_helpers`, once the profile is finished.
  int64_t index = 0;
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

  /// If it only helped, as a launcher or a compiler's worker does: the process that did the work.
  std::optional<ProcessId> helped;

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
  /// Notes what the record says of its process, and returns that.
  ProcessId add(std::string_view proc, const Record& record);

  const ProcessSummary& operator[](ProcessId id) const { return all_[id]; }
  size_t size() const { return all_.size(); }
  /// In the order of their ids.
  const std::vector<ProcessSummary>& all() const { return all_; }
  /// By job, rank, host, start and pid.
  std::vector<const ProcessSummary*> sorted_with_helpers() const;
  std::vector<const ProcessSummary*> sorted() const;

  /// After the last record.
  void set_rank(ProcessId id, int64_t rank, OptionalInt size, std::string_view source);
  /// After the last rank has been set.
  void set_indices();
  void set_helper(ProcessId helper, ProcessId helped);
  size_t helpers() const { return helpers_; }
  size_t without_helpers() const { return size() - helpers_; }

  bool any(auto&& is_such) const { return std::ranges::any_of(all_, is_such); }
  Total lost_records() const;
  /// Whether any device was a stand-in, whose figures say nothing about a GPU.
  bool simulated() const;

 private:
  std::vector<ProcessSummary> all_;
  ByName<ProcessId> ids_;
  ProcessId last_{};
  size_t helpers_ = 0;
};

}  // namespace gpuprofile::tool
