// Noticing that the program has no thread left.
#pragma once

#include <set>
#include <string>

namespace gpuprofile::capture {

/// The ids of this process's threads.
std::set<std::string> thread_ids();

/// A process whose `main` called pthread_exit ends with its last thread, so ours must not linger.
/// True if all that still run are ours, or among those that CUPTI started for us.
bool only_our_threads_remain(const std::set<std::string>& cupti_threads);

}  // namespace gpuprofile::capture
