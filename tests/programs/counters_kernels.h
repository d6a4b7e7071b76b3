// Kernels whose counts follow from their shapes.
#pragma once

#include <cuda_runtime_api.h>

/// Launches `add_one`, in which each thread loads one number and stores it again, one higher.
void launch_add_one(int* numbers, int blocks, int threads, cudaStream_t stream = nullptr);
/// Launches `ring_allreduce`, which has only the name of a kernel that communicates.
void launch_allreduce();
/// Launches empty kernels: with 1 block if the name has a word of those that communicate, and with
/// 2 if it only has the letters.
void launch_namesakes();
