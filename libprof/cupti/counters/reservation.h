// One process at a time can reserve a GPU's counters.
#pragma once

#include "base/machine_lock.h"

namespace gpuprofile::cupti {

/// When PC sampling cannot reserve the counters, CUPTI shuts itself down without a word, and may
/// crash the program. So the sampler first asks whether they are free. Its answer must stay true
/// until it has them, and so every call of ours that may reserve them is made during such a turn.
/// Throws Failure.
class ReservationTurn {
 public:
  explicit ReservationTurn(int device);

 private:
  MachineLock lock_;
};

}  // namespace gpuprofile::cupti
