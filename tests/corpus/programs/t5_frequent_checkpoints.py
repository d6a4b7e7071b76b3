"""T5 fine-tuning that serializes its weights every fifth step. The mend does so only at the end."""

import io

import torch
from transformers import T5Config, T5ForConditionalGeneration
from trial import MENDED, Trial

trial = Trial(torch.cuda.synchronize)
with torch.device("cuda"):
    config = T5Config(num_layers=1, d_model=1024, d_ff=8192, decoder_start_token_id=0)
    model = T5ForConditionalGeneration(config).bfloat16()
    words = torch.randint(32000, (64, 256))
optimizer = torch.optim.AdamW(model.parameters(), 1e-5, fused=True)
for step in trial.steps(range(23)):
    model(input_ids=words, labels=words).loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    if step % 5 == 2 and step > 2 and not MENDED:
        torch.save(model.state_dict(), io.BytesIO())
torch.save(model.state_dict(), io.BytesIO())
