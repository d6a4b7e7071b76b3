// Consecutive launches of one context that are measured in the same way.
#pragma once

#include "capture/sources/counters/candidate.h"

namespace gpuprofile::capture {

/// While it is open, kernels run one at a time, and each must come through `begin` and `end`.
/// Launches that it still holds when it is destroyed are logged with their times alone. For one
/// thread at a time. Throws Failure.
class Batch {
 public:
  virtual ~Batch() = default;

  virtual bool is_open() const = 0;
  /// It should be closed before it takes more.
  virtual bool is_due() const = 0;

  /// Before a launch, on an idle GPU. Opens the batch if need be.
  virtual void begin(const Candidate& launch) = 0;
  virtual void end(const Candidate& launch, bool launched) = 0;
  /// Gives what was measured to the ledger. Waits for all the context's work.
  virtual void close() = 0;
};

}  // namespace gpuprofile::capture
