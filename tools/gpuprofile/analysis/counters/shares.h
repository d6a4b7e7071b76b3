// Keeps a kernel's shares within their whole, whatever wrote the log.
#pragma once

#include <span>

#include "analysis/counter_totals.h"

namespace gpuprofile::tool {

/// A warp stalls for one reason at a time. So stall shares that add up to more than 100% were
/// divided by the time of a shorter pass, and are taken of their own sum instead. Then no share is
/// left above its ceiling.
void fit_shares_to_their_whole(std::span<CombinedCounter> counters);

}  // namespace gpuprofile::tool
