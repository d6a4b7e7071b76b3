// Where each process's Python threads were at its last stall or fault.
#pragma once

#include <map>
#include <set>

#include "model/processes.h"

namespace gpuprofile::tool {

class ThreadStacks {
 public:
  static constexpr size_t max_threads = 1024;

  struct Moment {
    OptionalInt time_ns;
    /// Each thread's id, if it is known, and its stack.
    std::multiset<std::pair<OptionalInt, int64_t>> threads;
  };

  void add(ProcessId process, const ThreadStack& line) {
    Moment& last = moments_[process];
    if (line.time_ns < last.time_ns) return;
    if (line.time_ns > last.time_ns) last = {line.time_ns};
    last.threads.emplace(line.thread, line.stack);
    // Threads with no id sort first, and have never called CUDA.
    if (last.threads.size() > max_threads) last.threads.erase(last.threads.begin());
  }

  /// Null if the log has none.
  const Moment* last_of(ProcessId process) const {
    const auto found = moments_.find(process);
    return found == moments_.end() ? nullptr : &found->second;
  }

 private:
  std::map<ProcessId, Moment> moments_;
};

}  // namespace gpuprofile::tool
