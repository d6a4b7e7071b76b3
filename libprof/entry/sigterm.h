// Closes the log before SIGTERM's default action ends the process. That is how multiprocessing,
// Slurm and Kubernetes stop a program, and CUPTI then still holds its last launches.
#pragma once

#include <string_view>

namespace gpuprofile::capture {

class Session;

/// For when we were not preloaded: what keeps our handler out of sight of a program that imports
/// that function. Null for nearly all.
void* signal_stand_in(std::string_view name);

/// Stands in for the default action, now and whenever the program asks for that again.
void watch_sigterm(Session& session);
/// In a forked child, which has no log.
void forget_sigterm();

}  // namespace gpuprofile::capture
