// The fingerprints of each process's records, in the order in which they were counted.
#pragma once

#include <cstddef>
#include <vector>

#include "input/integrity/fingerprint.h"
#include "model/processes.h"
#include "model/spill/spill_file.h"

namespace gpuprofile::tool {

/// All but the latest are in a temporary file, so that memory does not grow with the logs.
class FingerprintLists {
 public:
  void append(ProcessId process, Fingerprint fingerprint);
  size_t size(ProcessId process) const {
    return process < lists_.size() ? lists_[process].size : 0;
  }
  /// Some of those from the index `from` on: at least one, as `from` must be less than the size.
  std::vector<Fingerprint> some_from(ProcessId process, size_t from);

 private:
  /// A stretch of one list in the file.
  struct Spilled {
    /// The index in the list after its last fingerprint.
    size_t end_index = 0;
    size_t end_offset = 0;
  };
  struct List {
    size_t size = 0;
    std::vector<Spilled> spilled;
    std::vector<Fingerprint> latest;
  };

  void spill();

  std::vector<List> lists_;
  size_t in_memory_ = 0;
  SpillFile file_;
  bool can_spill_ = true;
};

}  // namespace gpuprofile::tool
