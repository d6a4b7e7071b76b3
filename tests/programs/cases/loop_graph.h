// A graph that loops on the GPU.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

/// An integer on the GPU, which is 0.
int* new_count();

/// A WHILE node whose body, captured in the range `body`, is `empties` empty kernels and then
/// `loop_body`. If it is `led`, an ordinary node with a grid of 7 comes first.
cudaGraphExec_t loop_graph(cudaStream_t stream, int64_t ns, int rounds, int empties, bool led);
