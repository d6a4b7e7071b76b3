"""A softmax in Triton that is autotuned at its first call, with nothing to mend."""

import torch
import triton
import triton.language as tl
from trial import Trial

trial = Trial(torch.cuda.synchronize)


@triton.autotune([triton.Config({}, num_warps=warps) for warps in (4, 8, 16)], key=["width"])
@triton.jit
def softmax(scores, shares, width: tl.constexpr):
    places = tl.program_id(0) * width + tl.arange(0, width)
    row = tl.load(scores + places).to(tl.float32)
    powers = tl.exp(row - tl.max(row))
    tl.store(shares + places, powers / tl.sum(powers))


queries = torch.randn(32768, 1024, device="cuda", dtype=torch.bfloat16)
keys = torch.randn(1024, 8192, device="cuda", dtype=torch.bfloat16)
shares = torch.empty(32768, 8192, device="cuda", dtype=torch.bfloat16)
for _ in trial.steps(range(100)):
    softmax[(32768,)](queries @ keys, shares, 8192)
    answers = shares @ keys.T
