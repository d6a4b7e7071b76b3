"""An autoencoder in float32, as PyTorch runs it by default. The mend allows TF32."""

import torch
from trial import MENDED, Trial

trial = Trial(torch.cuda.synchronize)
torch.set_float32_matmul_precision("high" if MENDED else "highest")
with torch.device("cuda"):
    encoder, decoder = torch.nn.Linear(3072, 2048), torch.nn.Linear(2048, 3072)
    rows = torch.randn(8192, 3072)
optimizer = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], fused=True)
for _ in trial.steps(range(40)):
    restored = decoder(encoder(rows).relu())
    torch.nn.functional.mse_loss(restored, rows).backward()
    optimizer.step()
    optimizer.zero_grad()
