"""A normalization and an activation that are written out, one operator at a time. The mend compiles
them."""

import torch
from trial import MENDED, Trial

trial = Trial(torch.cuda.synchronize)


def activate(x):
    x = x * torch.rsqrt(x.square().mean(-1, keepdim=True) + 1e-6)
    return 0.5 * x * (1 + torch.tanh(0.797885 * (x + 0.044715 * x * x * x)))


activate = torch.compile(activate) if MENDED else activate
with torch.device("cuda"), torch.no_grad():
    weights = [torch.randn(2048, 2048).bfloat16() / 45 for _ in range(3)]
    tokens = torch.randn(32768, 2048).bfloat16()
    for _ in trial.steps(range(40)):
        hidden = tokens
        for weight in weights:
            hidden = activate(hidden @ weight)
