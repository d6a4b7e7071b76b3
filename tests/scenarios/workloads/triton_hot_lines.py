"""Kernels that Triton compiles as the program runs. One is compiled in two ways."""

import torch
import triton
import triton.language as tl


@triton.jit
def normalise(source, target, width: tl.constexpr):
    places = tl.program_id(0) * width + tl.arange(0, width)
    row = tl.load(source + places)
    length = tl.sqrt(tl.sum(row * row, 0))
    tl.store(target + places, row / length)


@triton.jit
def ripple(x):
    for _ in tl.static_range(48):
        x = tl.exp2(-x)
    return x


@triton.jit
def ripples(source, target, width: tl.constexpr):
    places = tl.program_id(0) * width + tl.arange(0, width)
    x = tl.load(source + places)
    y = ripple(x)
    tl.store(target + places, y)


torch.manual_seed(0)
data = torch.rand(1 << 26, device="cuda")
result = torch.empty_like(data)
for _ in range(3):
    normalise[(len(data) // 4096,)](data, result, 4096, num_warps=8)
    ripples[(len(data) // 1024,)](data, result, 1024)
    ripples[(len(data) // 2048,)](data, result, 2048, num_warps=8)
print(result.double().sum().item())
