// The JSON of the Trace Event Format, with one event on each line.
#pragma once

#include <map>
#include <vector>

#include "export/chrome/lanes.h"
#include "export/chrome/members.h"
#include "export/chrome/slice.h"
#include "export/output_file.h"

namespace gpuprofile::tool::chrome {

/// Each process, and each GPU that it used, is one of the trace's processes, and each lane is a
/// thread. They get numbers of their own, since those of different hosts may be equal.
class TraceWriter {
 public:
  /// Writes what comes before the events.
  TraceWriter(OutputFile& out, const Processes& processes);

  /// In ascending order. Throws Refusal if too many overlap.
  void write(const Slice& slice, std::string_view label);
  void finish();

 private:
  void begin_track(const Track& track);
  int64_t tid_of_lane(Total start_ns, Total end_ns);
  void write_metadata(std::string_view name, int64_t tid, const Members& arguments);
  void write_event(std::string_view members);

  OutputFile& out_;
  const Processes& processes_;
  int64_t base_ns_;
  /// Each process's place in the order of jobs and ranks.
  std::map<ProcessId, int64_t> places_;
  /// By process, and device unless it is the host's.
  std::map<std::pair<ProcessId, OptionalInt>, int64_t> pids_;
  int64_t last_id_ = 0;
  std::string_view separator_ = "\n";

  // Of the track that is being written.
  Track track_;
  int64_t pid_ = 0;
  Lanes lanes_;
  std::vector<int64_t> tids_;
  OptionalInt last_shared_launch_;
};

}  // namespace gpuprofile::tool::chrome
