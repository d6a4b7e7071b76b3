// Random walks on a grid of 16 blocks. The mend spreads the same walks over 1,024.
#include "trial.cuh"

constexpr int walkers = 1 << 18;

__global__ void walk(float* places, unsigned seed) {
  const int stride = gridDim.x * blockDim.x;
  for (int walker = blockIdx.x * blockDim.x + threadIdx.x; walker < walkers; walker += stride) {
    unsigned state = seed + walker;
    float place = places[walker];
    for (int move = 0; move < 1000; ++move) {
      state = state * 1664525 + 1013904223;
      place += __cosf(state * 1e-9F);
    }
    places[walker] = place;
  }
}

__global__ void pull_back(float* places) { places[blockIdx.x * blockDim.x + threadIdx.x] *= 0.9F; }

int main(int count, char** words) {
  const Trial trial(count, words);
  float* places = nullptr;
  cudaMalloc(&places, walkers * sizeof(float));
  cudaMemset(places, 0, walkers * sizeof(float));
  trial.run(80, [&](int step) {
    walk<<<trial.mended ? 1024 : 16, 256>>>(places, step);
    pull_back<<<walkers / 256, 256>>>(places);
  });
}
