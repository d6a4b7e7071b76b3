#include "programs/hot_lines/hot_lines.h"

__global__ void scramble(float* values) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned bits = i * 0x9E3779B1U;
  bits = (bits ^ (bits >> 16U)) * 0x85EBCA6BU;
  values[i] = static_cast<float>(bits >> 8U) / (1U << 24U);
}

void launch_scramble(cudaStream_t stream, float* in) {
  scramble<<<hot_lines_floats / 256, 256, 0, stream>>>(in);
}
