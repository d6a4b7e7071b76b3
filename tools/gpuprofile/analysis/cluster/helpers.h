// Launchers, compilers' workers and their like, which start CUDA and never use a GPU.
#pragma once

#include "analysis/cluster/rank_work.h"
#include "model/processes.h"

namespace gpuprofile::tool {

/// A helper has no context, and lived beside a process of the same host, user and job that has one.
/// A rank that no such process has too is no helper: its job may be waiting for it.
void find_helpers(Processes& processes, const RankWork& work);

}  // namespace gpuprofile::tool
