#pragma once

#include <cuda_runtime_api.h>

/// Launches a kernel that has the name of one of NCCL's, and does nothing.
void launch_like_nccl(cudaStream_t stream);
