#include "programs/counters_kernels.h"

__global__ void add_one(int* numbers) { ++numbers[blockIdx.x * blockDim.x + threadIdx.x]; }

__global__ void ring_allreduce() {}

__global__ void ncclDevKernel_Generic() {}
__global__ void nvshmemi_barrier() {}
__global__ void cross_device_reduce() {}
__global__ void oneShotAllReduce() {}
__global__ void MPIAllGather() {}
__global__ void ringReduceScatter() {}
__global__ void send_recv() {}
__global__ void small_reduce() {}
__global__ void smallReduce() {}
__global__ void SMALL_GATHER() {}
__global__ void asyncClear() {}
__global__ void funcClamp() {}

void launch_add_one(int* numbers, int blocks, int threads, cudaStream_t stream) {
  add_one<<<blocks, threads, 0, stream>>>(numbers);
}

void launch_allreduce() { ring_allreduce<<<1, 1>>>(); }

void launch_namesakes() {
  ncclDevKernel_Generic<<<1, 1>>>();
  nvshmemi_barrier<<<1, 1>>>();
  cross_device_reduce<<<1, 1>>>();
  oneShotAllReduce<<<1, 1>>>();
  MPIAllGather<<<1, 1>>>();
  ringReduceScatter<<<1, 1>>>();
  send_recv<<<1, 1>>>();
  small_reduce<<<2, 1>>>();
  smallReduce<<<2, 1>>>();
  SMALL_GATHER<<<2, 1>>>();
  asyncClear<<<2, 1>>>();
  funcClamp<<<2, 1>>>();
}
