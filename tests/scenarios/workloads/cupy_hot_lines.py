"""A kernel that NVRTC compiles from a string."""

import cupy

SOURCE = """extern "C" __global__ void halve_often(float* values) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  double x = values[i];
  for (int step = 0; step < 400; ++step) x = x * 0.5 + 1;
  values[i] = x;
}
"""

halve_often = cupy.RawKernel(SOURCE, "halve_often", options=("-lineinfo",))
values = cupy.ones(1 << 24, dtype=cupy.float32)
for _ in range(3):
    halve_often((len(values) // 256,), (256,), (values,))
print(float(values[0]))
