// A broken driver or a dead file server hangs or kills whoever calls it, so a child does.
#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "doctor/checks.h"

namespace gpuprofile::tool::doctor {

/// Runs `work` in a forked process, which then exits as a program does. Returns what it said, and
/// a failure after that if it threw, died, or missed the deadline.
std::vector<Result> run_apart(const std::function<void(const Say&)>& work,
                              std::chrono::seconds deadline);

}  // namespace gpuprofile::tool::doctor
