// Kernels that each spend their time on one line, for one reason.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

/// In each of `in` and `out`: several times what the L2 cache holds.
inline constexpr size_t hot_lines_floats = size_t{1} << 26U;

/// Gives `in` values from 0 to 1. It is built without -lineinfo.
void launch_scramble(cudaStream_t stream, float* in);
/// Each of the other kernels, once.
void launch_hot_lines(cudaStream_t stream, const float* in, float* out);
