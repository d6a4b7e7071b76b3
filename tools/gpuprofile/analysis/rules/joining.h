// Findings about a run's ranks.
#pragma once

#include <functional>
#include <vector>

#include "analysis/findings.h"

namespace gpuprofile::tool::rules {

/// What `find` gives for each run that has ranks, with its job.
std::vector<Finding> in_each_run(const Profile& profile,
                                 std::vector<Finding> (*find)(const Profile&, const Run&));

/// Joins those that `may_join` and that have one run and one kernel. The one whose example began
/// first stands for them all, and gets their `ranks`.
std::vector<Finding> one_for_all_ranks(const Profile& profile, std::vector<Finding> findings,
                                       const std::function<bool(const Finding&)>& may_join);

}  // namespace gpuprofile::tool::rules
