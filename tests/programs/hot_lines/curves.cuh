// Functions that the compiler inlines into a kernel of another file.
#pragma once

__device__ inline float wobble(float x) {
  for (int i = 0; i < 24; ++i) x = __sinf(x + 1);
  return x;
}

__device__ inline float smooth(float x) { return wobble(x) * 0.5F; }
