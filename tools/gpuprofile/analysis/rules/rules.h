// Each rule looks for one kind of finding, and is listed in analysis/findings.cpp.
#pragma once

#include <vector>

#include "analysis/findings.h"

namespace gpuprofile::tool::rules {

// endings.cpp
std::vector<Finding> cut_off(const Profile& profile);
std::vector<Finding> fault(const Profile& profile);
std::vector<Finding> stalled(const Profile& profile);

// refusals.cpp
std::vector<Finding> failed_launch(const Profile& profile);
std::vector<Finding> throttled(const Profile& profile);

// memory.cpp
std::vector<Finding> failed_alloc(const Profile& profile);
std::vector<Finding> memory_growth(const Profile& profile);

// idling.cpp
std::vector<Finding> host_bound(const Study& study);
std::vector<Finding> wait_in_loop(const Study& study);
std::vector<Finding> alloc_in_loop(const Study& study);
std::vector<Finding> launch_bound(const Study& study);

// compiling.cpp
std::vector<Finding> compiling(const Study& study);
/// Such pauses are that rule's, and no other's.
bool is_compiling(const Places& places, const Pause& pause, const PauseCost& cost);

// busy.cpp
std::vector<Finding> misaligned(const Profile& profile);
std::vector<Finding> unfused(const Profile& profile);

// copying.cpp
std::vector<Finding> pageable_copy(const Profile& profile);
std::vector<Finding> tiny_copies(const Profile& profile);
std::vector<Finding> no_overlap(const Profile& profile);

// shapes.cpp
std::vector<Finding> small_grid(const Profile& profile);
std::vector<Finding> partial_wave(const Profile& profile);
std::vector<Finding> register_limited(const Profile& profile);
std::vector<Finding> smem_limited(const Profile& profile);

// counters.cpp
std::vector<Finding> uncoalesced(const Profile& profile);
std::vector<Finding> bank_conflicts(const Profile& profile);
std::vector<Finding> atomics(const Profile& profile);
std::vector<Finding> divergence(const Profile& profile);
std::vector<Finding> spills(const Profile& profile);
std::vector<Finding> low_occupancy(const Profile& profile);

// straggler.cpp
std::vector<Finding> straggler(const Profile& profile);

// job.cpp
std::vector<Finding> mismatched_collective(const Profile& profile);
std::vector<Finding> missing_rank(const Profile& profile);
std::vector<Finding> never_arrived(const Profile& profile);

}  // namespace gpuprofile::tool::rules
