// Keeps the other profiled processes away from a GPU's counters.
//
// When PC sampling cannot reserve the counters, CUPTI shuts itself down without a word, and may
// crash the program. Asking first is not enough: the question itself reserves them for a moment,
// and the range profiler of CUPTI 12.9 lets go of them and takes them again at will. So whatever
// may touch them holds a claim for as long as it exists.
#pragma once

#include <memory>

#include "base/machine_lock.h"

namespace gpuprofile::cupti {

using CountersClaim = std::shared_ptr<const MachineLock>;

/// Throws Failure if there is another claim, in this process or any other.
CountersClaim claim_counters(int device);

/// The same, but one claim serves all of this process's callers.
CountersClaim share_counters(int device);

}  // namespace gpuprofile::cupti
