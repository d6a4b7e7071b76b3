// Closes the log before SIGTERM's default action ends the process. That is how multiprocessing,
// Slurm and Kubernetes stop a program, and CUPTI then still holds its last launches.
#pragma once

#include <vector>

#include "entry/imports.h"

namespace gpuprofile::capture {

class Session;

/// For when we were not preloaded: what keeps our handler out of the program's sight.
std::vector<Replacement> signal_replacements();

/// Stands in for the default action, now and whenever the program asks for that again.
void watch_sigterm(Session& session);
/// In a forked child, which has no log.
void forget_sigterm();

}  // namespace gpuprofile::capture
