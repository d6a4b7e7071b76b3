// Diffusion that allocates its scratch array at each step. The mend allocates it once.
#include "trial.cuh"

constexpr int cells = 1 << 25;

__global__ void diffuse(const float* from, float* to) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  to[cell] = (from[(cell + 1) % cells] + from[cell] + from[(cell + cells - 1) % cells]) / 3;
}

int main(int count, char** words) {
  const Trial trial(count, words);
  float* field = nullptr;
  float* scratch = nullptr;
  cudaMalloc(&field, cells * sizeof(float));
  cudaMemset(field, 0, cells * sizeof(float));
  if (trial.mended) cudaMalloc(&scratch, cells * sizeof(float));
  trial.run(200, [&](int /*step*/) {
    if (!trial.mended) cudaMalloc(&scratch, cells * sizeof(float));
    diffuse<<<cells / 256, 256>>>(field, scratch);
    diffuse<<<cells / 256, 256>>>(scratch, field);
    if (!trial.mended) cudaFree(scratch);
  });
}
