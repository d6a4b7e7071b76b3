#include "programs/like_nccl/kernel.h"

__global__ void ncclDevKernel_Generic() {}

void launch_like_nccl(cudaStream_t stream) { ncclDevKernel_Generic<<<1, 1, 0, stream>>>(); }
