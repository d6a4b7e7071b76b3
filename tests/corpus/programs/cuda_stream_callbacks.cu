// Each frame's stream stops for a host function that writes a record. The mend gives those
// functions a stream of their own.
#include <thread>

#include "trial.cuh"

constexpr int pixels = 1 << 24;

__global__ void shade(float* frame, int number) {
  const int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  float light = pixel + number;
  for (int bounce = 0; bounce < 600; ++bounce) light = __sinf(light) + 0.5F;
  frame[pixel] = light;
}

void write_record(void* /*unused*/) { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

int main(int count, char** words) {
  const Trial trial(count, words);
  float* frame = nullptr;
  cudaStream_t drawing = nullptr;
  cudaStream_t writing = nullptr;
  cudaEvent_t drawn = nullptr;
  cudaMalloc(&frame, pixels * sizeof(float));
  cudaStreamCreate(&drawing);
  cudaStreamCreate(&writing);
  cudaEventCreateWithFlags(&drawn, cudaEventDisableTiming);
  trial.run(60, [&](int number) {
    shade<<<pixels / 256, 256, 0, drawing>>>(frame, number);
    cudaEventRecord(drawn, drawing);
    cudaStreamWaitEvent(writing, drawn);
    cudaLaunchHostFunc(trial.mended ? writing : drawing, write_record, nullptr);
  });
}
