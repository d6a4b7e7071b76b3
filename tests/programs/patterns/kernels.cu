#include "programs/patterns/patterns.h"
#include "programs/spin.cuh"

__global__ void solve(int64_t ns) { spin(ns); }

__global__ void add(int64_t* sum, int64_t amount) { *sum += amount; }

void launch_solve(int64_t ns, cudaStream_t stream) { solve<<<1, 1, 0, stream>>>(ns); }

void launch_add(int64_t* sum, int64_t amount, cudaStream_t stream) {
  add<<<1, 1, 0, stream>>>(sum, amount);
}
