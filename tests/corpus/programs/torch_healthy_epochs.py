"""Epochs of training and evaluation in bfloat16, with nothing to mend."""

import torch
from trial import Trial

trial = Trial(torch.cuda.synchronize)
with torch.device("cuda"):
    layers = [each for _ in range(3) for each in (torch.nn.Linear(6144, 6144), torch.nn.GELU())]
    model = torch.nn.Sequential(*layers).bfloat16()
    seen, unseen = torch.randn(8192, 6144).bfloat16(), torch.randn(3072, 6144).bfloat16()
optimizer = torch.optim.AdamW(model.parameters(), 1e-5, fused=True)
for step in trial.steps(range(45)):
    torch.nn.functional.mse_loss(model(seen), seen).backward()
    optimizer.step()
    optimizer.zero_grad()
    if step % 15 == 14:
        with torch.no_grad():
            errors = [(model(unseen) - unseen).abs().mean() for _ in range(8)]
        print("error", torch.stack(errors).mean().item())
