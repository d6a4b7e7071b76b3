// Bodies that pull on one another, with nothing to mend.
#include <vector>

#include "trial.cuh"

constexpr int bodies = 132 * 1024;

__global__ void accelerate(const float4* places, float4* speeds) {
  const int body = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 mine = places[body];
  float4 speed = speeds[body];
  for (int other = 0; other < bodies; other += 16) {
    const float x = places[other].x - mine.x;
    const float y = places[other].y - mine.y;
    const float nearness = rsqrtf(x * x + y * y + 1e-3F);
    speed.x += 1e-6F * x * nearness * nearness * nearness;
    speed.y += 1e-6F * y * nearness * nearness * nearness;
  }
  speeds[body] = speed;
}

__global__ void move(float4* places, const float4* speeds) {
  const int body = blockIdx.x * blockDim.x + threadIdx.x;
  places[body].x += speeds[body].x;
  places[body].y += speeds[body].y;
}

int main(int count, char** words) {
  const Trial trial(count, words);
  constexpr size_t bytes = bodies * sizeof(float4);
  std::vector<float4> start(bodies);
  for (int body = 0; body < bodies; ++body) start[body] = {body % 512 * 1.0F, body / 512 * 1.0F};
  float4* places = nullptr;
  float4* speeds = nullptr;
  cudaMalloc(&places, bytes);
  cudaMalloc(&speeds, bytes);
  cudaMemcpy(places, start.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemset(speeds, 0, bytes);
  trial.run(150, [&](int /*step*/) {
    accelerate<<<bodies / 256, 256>>>(places, speeds);
    move<<<bodies / 256, 256>>>(places, speeds);
  });
  cudaMemcpy(start.data(), places, bytes, cudaMemcpyDeviceToHost);
}
