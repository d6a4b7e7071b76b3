// Serving as NCCL's profiler plugin, unless the site or the user has one.
#pragma once

namespace gpuprofile::capture {

/// Each process decides for itself. Before the program's threads exist.
void drop_parents_nccl_variable();
/// Likewise before those. NCCL finds its plugin by an environment variable, and those
/// cannot safely be added later.
void reserve_nccl_variable(const char* library_path);
/// As CUDA starts, which is before NCCL looks.
void offer_nccl_plugin();

}  // namespace gpuprofile::capture
