"""A training loop that keeps each step's hidden states for a report. The mend keeps their mean."""

import torch
from trial import MENDED, Trial

trial = Trial(torch.cuda.synchronize)
with torch.device("cuda"):
    up, down = torch.nn.Linear(4096, 8192).bfloat16(), torch.nn.Linear(8192, 4096).bfloat16()
    rows = torch.randn(16384, 4096).bfloat16()
optimizer = torch.optim.SGD([*up.parameters(), *down.parameters()], 1e-4, fused=True)
history = []
for _ in trial.steps(range(40)):
    hidden = up(rows)
    history.append(hidden.detach().mean() if MENDED else hidden.detach())
    down(hidden).mean().backward()
    optimizer.step()
    optimizer.zero_grad()
