"""Many weights and a small batch, under the default AdamW. The mend fuses the optimizer."""

import torch
from trial import MENDED, Trial

trial = Trial(torch.cuda.synchronize)
with torch.device("cuda"):
    model = torch.nn.Sequential(*[torch.nn.Linear(8192, 8192, bias=False) for _ in range(4)])
    model, rows = model.bfloat16(), torch.randn(1024, 8192).bfloat16()
optimizer = torch.optim.AdamW(model.parameters(), 1e-5, fused=MENDED or None)
for _ in trial.steps(range(30)):
    model(rows).square().mean().backward()
    optimizer.step()
    optimizer.zero_grad()
