"""A 12-layer transformer: training, which keeps the GPU busy, and a batch-1 forward pass, which
cannot launch fast enough to. Gives the mean time of a step as JSON."""

import argparse
import json
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import torch

WIDTH = 768


def make_steps() -> dict[str, Callable[[], object]]:
    torch.manual_seed(0)
    torch.set_default_device("cuda")
    torch.set_default_dtype(torch.bfloat16)
    layer = torch.nn.TransformerEncoderLayer(
        WIDTH, nhead=12, dim_feedforward=4 * WIDTH, dropout=0.0, batch_first=True, norm_first=True
    )
    model = torch.nn.TransformerEncoder(layer, num_layers=12, enable_nested_tensor=False)
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    batch = torch.randn(32, 1024, WIDTH)
    prompt = torch.randn(1, 16, WIDTH)
    counter = torch.zeros(1)

    def train(sequences: int = len(batch)) -> None:
        optimizer.zero_grad()
        model(batch[:sequences]).float().pow(2).mean().backward()
        optimizer.step()

    def forward() -> None:
        with torch.no_grad():
            model(prompt)

    def tiny(depth: int = 14) -> None:
        """With the frames that call it, its 200 operators are 20 deep."""
        if depth > 1:
            tiny(depth - 1)
            return
        for _ in range(200):
            counter.add_(1)

    for _ in range(3):
        # A small batch, since many copies may be warming up on one GPU.
        train(1)
        forward()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        forward()
    return {"train": train, "forward": forward, "graph": graph.replay, "tiny": tiny}


def block_ms(step: Callable[[], object], count: int) -> float:
    torch.cuda.synchronize()
    began = time.perf_counter()
    for _ in range(count):
        step()
    torch.cuda.synchronize()
    return (time.perf_counter() - began) * 1000 / count


def start_peer(peer: str | None) -> object:
    if peer == "torch.profiler":
        return torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]).__enter__()
    if peer == "Proton":
        from triton import profiler  # Slow to import, and only this peer needs it.

        return profiler.start("proton")
    return None


def in_and_out_of_window(step: Callable[[], object], count: int, turns: int) -> dict[str, float]:
    """Times that many turns of each kind, in the order in, out, out, in."""
    inside_ms: list[float] = []
    outside_ms: list[float] = []
    for turn in range(2 * turns):
        inside = turn % 4 in (0, 3)
        (torch.cuda.profiler.start if inside else torch.cuda.profiler.stop)()
        (inside_ms if inside else outside_ms).append(block_ms(step, count))
    torch.cuda.profiler.start()
    added_ms = statistics.median(a - b for a, b in zip(inside_ms, outside_ms, strict=True))
    return {"inside_ms": sum(inside_ms), "outside_ms": sum(outside_ms), "median_added_ms": added_ms}


def answer(steps: dict[str, Callable[[], object]], request: list[str]) -> dict[str, float]:
    if request == ["start"]:
        torch.cuda.profiler.start()
        return {}
    if request[0] == "window":
        return in_and_out_of_window(steps[request[1]], int(request[2]), int(request[3]))
    step = steps[request[0]]
    block_ms(step, 1)
    ms = block_ms(step, int(request[1]))
    if request[0] == "train":
        # The copies share one GPU's memory.
        torch.cuda.empty_cache()
    return {"ms": ms}


def take_turns(steps: dict[str, Callable[[], object]]) -> None:
    """Answers each request, such as `train 10`, with the time of one step. See turns.py."""
    _running = start_peer(os.environ.get("BENCH_PEER"))
    with Path("requests").open() as requests, Path("answers").open("w", buffering=1) as answers:
        print(json.dumps({"pid": os.getpid()}), file=answers)
        while (request := requests.readline().split()) != ["end"]:
            print(json.dumps(answer(steps, request)), file=answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--seconds", type=float, help="train for this long")
    mode.add_argument("--turns", action="store_true", help="do as the pipe `requests` says")
    options = parser.parse_args()

    steps = make_steps()
    if options.turns:
        take_turns(steps)
        return
    block_ms(steps["train"], 1)
    count = max(round(options.seconds * 1000 / block_ms(steps["train"], 3)), 1)
    print(json.dumps({"ms": block_ms(steps["train"], count)}))


if __name__ == "__main__":
    main()
