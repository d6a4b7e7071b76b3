// Which processes were started together. Only they are ever compared with one another.
#pragma once

#include <string>
#include <vector>

#include "model/processes.h"

namespace gpuprofile::tool {

/// One start of a launcher: a job's step, between two restarts.
struct Run {
  /// By rank, and never empty. Processes that claim the same rank are all there.
  std::vector<const ProcessSummary*> members;

  /// Its job, step, restarts, user and world size are those of all.
  const Process& first() const { return members.front()->process; }
  bool has_ranks() const { return first().rank.has_value(); }
  /// A member whose rank the next one claims too, or null.
  const ProcessSummary* repeated_rank() const;
  /// It has no job's id and a rank comes twice, so it may be several jobs that ran at once.
  bool is_ambiguous() const { return first().job.empty() && repeated_rank() != nullptr; }
  /// "job 88123, step 0", or "the run of pid 4242 on n17".
  std::string label() const;
};

/// Every process but a helper is in one. By job, step, restart and start.
std::vector<Run> runs_of(const Processes& processes);

/// The user's name, or else "uid 1000". Empty if the log has neither.
std::string user_of(const Process& process);
/// The program's file name, or for Python that of its script or module, if the log has it.
std::string program_of(const Process& process);

}  // namespace gpuprofile::tool
