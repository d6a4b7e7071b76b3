"""A small language model that decodes one token at a time. The mend replays a CUDA graph."""

import torch
from transformers import Qwen2Config, Qwen2ForCausalLM, StaticCache
from trial import MENDED, Trial

trial = Trial(torch.cuda.synchronize)
torch.set_grad_enabled(False)
config = Qwen2Config(
    hidden_size=1024,
    intermediate_size=2816,
    num_hidden_layers=2,
    num_attention_heads=16,
    num_key_value_heads=4,
    vocab_size=32000,
)
with torch.device("cuda"):
    model = Qwen2ForCausalLM(config).bfloat16().eval()
    prompt, places = torch.randint(32000, (1, 16)), torch.arange(256).view(1, 1, 1, -1)
    position = torch.tensor([[16]])
cache = StaticCache(config=config, max_cache_len=256)
token = model(input_ids=prompt, past_key_values=cache).logits[:, -1:].argmax(-1)


def decode():
    inputs = {"input_ids": token, "position_ids": position, "attention_mask": places <= position}
    logits = model(**inputs, past_key_values=cache).logits
    token.copy_(logits[:, -1:].argmax(-1))
    position.add_(1)


if MENDED:
    decode()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        decode()
for _ in trial.steps(range(60)):
    graph.replay() if MENDED else decode()
