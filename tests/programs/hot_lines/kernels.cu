#include "programs/hot_lines/curves.cuh"
#include "programs/hot_lines/hot_lines.h"

constexpr unsigned side = 8192;

__device__ inline unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void stream_through(const float4* in, float4* out) {
  const unsigned i = thread_number();
  const float4 v = in[i];
  const float sum = v.x + v.y + v.z + v.w;
  out[i] = {sum, v.y, v.z, v.w};
}

__global__ void sum_rows(const float* in, float* out) {
  const float* row = in + thread_number() * 256;
  float sum = 0;
  for (int column = 0; column < 256; ++column) sum += row[column];
  out[thread_number()] = sum;
}

__global__ void in_doubles(const float* in, float* out) {
  double x = in[thread_number()];
  for (int i = 0; i < 256; ++i) x = x * x * 0.25 + 0.125;
  out[thread_number()] = static_cast<float>(x);
}

__global__ void uneven_lanes(const float* in, float* out) {
  float x = in[thread_number()];
  if (threadIdx.x % 32 == 0) {
    for (int i = 0; i < 50000; ++i) x = x * 0.999F + 0.001F;
  } else {
    x = x * 2;
  }
  out[thread_number()] = x;
}

__global__ void count_bins(const float* in, unsigned* bins) {
  const auto bin = static_cast<unsigned>(in[thread_number()] * 8);
  atomicAdd(bins + bin, 1U);
}

__global__ void through_helpers(const float* in, float* out) {
  const float x = in[thread_number()];
  const float y = smooth(x);
  out[thread_number()] = x + y;
}

template <int padding>
__global__ void turn_tiles(const float* in, float* out) {
  __shared__ float tile[32][32 + padding];
  const unsigned x = threadIdx.x;
  const unsigned from = (blockIdx.y * 32 * side) + (blockIdx.x * 32) + x;
  const unsigned to = (blockIdx.x * 32 * side) + (blockIdx.y * 32) + x;
  for (unsigned y = threadIdx.y; y < 32; y += 8) tile[y][x] = in[from + y * side];
  __syncthreads();
  for (unsigned y = threadIdx.y; y < 32; y += 8) out[to + y * side] = tile[x][y];
}

__device__ __noinline__ float root_chain(float x) {
  for (int i = 0; i < 64; ++i) x = __frsqrt_rn(x + 2);
  return x;
}

__global__ void calls_apart(const float* in, float* out) {
  out[thread_number()] = root_chain(in[thread_number()]);
}

void launch_hot_lines(cudaStream_t stream, const float* in, float* out) {
  constexpr unsigned block = 256;
  constexpr unsigned all = hot_lines_floats / block;
  const dim3 tiles(side / 32, side / 32);
  stream_through<<<all / 4, block, 0, stream>>>(reinterpret_cast<const float4*>(in),
                                                reinterpret_cast<float4*>(out));
  sum_rows<<<all / 256, block, 0, stream>>>(in, out);
  in_doubles<<<all / 4, block, 0, stream>>>(in, out);
  uneven_lanes<<<256, block, 0, stream>>>(in, out);
  count_bins<<<all / 16, block, 0, stream>>>(in, reinterpret_cast<unsigned*>(out));
  through_helpers<<<all, block, 0, stream>>>(in, out);
  turn_tiles<0><<<tiles, dim3(32, 8), 0, stream>>>(in, out);
  turn_tiles<1><<<tiles, dim3(32, 8), 0, stream>>>(in, out);
  calls_apart<<<all / 8, block, 0, stream>>>(in, out);
}
