// What /proc tells of the program: when it began, and whether it has any thread left.
#pragma once

#include <set>
#include <string>

#include "record/records.h"

namespace gpuprofile::capture {

/// The ids of this process's threads.
std::set<std::string> thread_ids();

/// On the monotonic clock, and up to 10 ms early.
OptionalInt process_start_ns();

/// A process whose `main` called pthread_exit ends with its last thread, so ours must not linger.
/// True if all that still run are ours, or among those that CUPTI started for us.
bool only_our_threads_remain(const std::set<std::string>& cupti_threads);

}  // namespace gpuprofile::capture
