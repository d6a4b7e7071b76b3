// Shares of the warps' time, for a kernel that runs in several passes.
//
// CUPTI divides the cycles for which warps stalled by the cycles for which they were active, and
// may count the two in different passes. But passes differ in length: the first finds the caches as
// the program left them, and later ones find them warm. A memory stall of the first pass can then
// be 150% of a later pass. A warp is in exactly one stall state in each cycle, "selected" being
// one, so the sum of the states is the same whole, and no state can exceed it. The
// stall on memory is counted in the first pass, where it is as long as in the program.
#pragma once

#include "cupti/counters/catalogue.h"
#include "metrics/expression.h"

namespace gpuprofile::metrics {

/// `expression`, with each stall reason's share taken of the sum of all the chip's reasons.
Expression with_stalls_over_their_sum(const Expression& expression,
                                      const cupti::Catalogue& catalogue);

/// Whether a metric is the stall on memory, or is counted outside the SMs, as the time and the
/// memory's traffic are.
bool depends_on_caches(std::string_view metric);

}  // namespace gpuprofile::metrics
