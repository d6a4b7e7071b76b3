// Kernels of the program `patterns`, beside the shared ones.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

/// Launches `solve`, which is `wait_ns` under another name.
void launch_solve(int64_t ns, cudaStream_t stream);
/// Launches `add`, which adds the amount to a number on the GPU.
void launch_add(int64_t* sum, int64_t amount, cudaStream_t stream);

/// On 16 threads, for that long: launches, and captures, updates and destroys graphs. Prints how
/// many kernels ran, and how many results were wrong.
void churn(double seconds);
