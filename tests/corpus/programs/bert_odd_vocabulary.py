"""A masked language model with 30,523 words. The mend rounds that up to a multiple of 64."""

import torch
from transformers import BertConfig, BertForMaskedLM
from trial import MENDED, Trial

trial = Trial(torch.cuda.synchronize)
config = BertConfig(vocab_size=30528 if MENDED else 30523, num_hidden_layers=2)
with torch.device("cuda"):
    model = BertForMaskedLM(config).bfloat16()
    words = torch.randint(30000, (48, 512))
optimizer = torch.optim.AdamW(model.parameters(), 1e-5, fused=True)
for _ in trial.steps(range(20)):
    loss = model(input_ids=words, labels=words).loss
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
