// How far a log accounts for its process's work. A process that is killed takes with it the summary
// that it had not yet written, and that time was not idle but is unknown.
#pragma once

#include "analysis/cluster/rank_work.h"
#include "model/processes.h"

namespace gpuprofile::tool {

/// From its epoch. Empty if it was cut off before its first summary was due.
OptionalInt measured_until_ns(const ProcessSummary& summary, const Work& work);

}  // namespace gpuprofile::tool
