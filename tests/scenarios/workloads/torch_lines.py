"""Trains a small transformer eagerly, from a graph or compiled, and traces the last steps. With
`torch.profiler`, it prints that profiler's GPU time for each line of this file instead."""

import json
import sys
from collections import Counter

import torch
from torch import nn

WIDTH, HEADS, STEPS = 1024, 8, 5


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.up = nn.Linear(WIDTH, 6 * WIDTH)
        self.down = nn.Linear(6 * WIDTH, WIDTH)

    def forward(self, x):
        normed = self.norm(x)
        qkv = self.qkv(normed)
        q, k, v = qkv.unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = nn.functional.scaled_dot_product_attention(q, k, v)
        x = x + attended.transpose(1, 2).flatten(2)
        hidden = self.up(x)
        hidden = nn.functional.gelu(hidden)
        return self.down(hidden)


def make_step(mode):
    model = nn.Sequential(Block(), Block()).to("cuda", torch.bfloat16)
    optimizer = torch.optim.AdamW(model.parameters(), capturable=True)
    batch = torch.randn(16, 1024, WIDTH, device="cuda", dtype=torch.bfloat16)
    forward = torch.compile(model) if mode == "compiled" else model

    def step():
        output = forward(batch)
        loss = output.float().square().mean()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    if mode != "graph":
        return step
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def ancestors(event):
    while event is not None:
        yield event
        event = event.cpu_parent


def profile_lines(step):
    """Its Python tracer names a frame by the line of its `def`, or of some earlier call. So each
    line is marked as a range, and backward work is joined by its sequence numbers."""
    open_ranges = []

    def trace(frame, event, _):
        if frame.f_code.co_filename != __file__:
            return None
        if event != "call" and open_ranges[-1] is not None:
            open_ranges[-1].__exit__(None, None, None)
        if event == "call":
            open_ranges.append(None)
        elif event == "return":
            open_ranges.pop()
        else:
            open_ranges[-1] = torch.profiler.record_function(f"line {frame.f_lineno}").__enter__()
        return trace

    with torch.profiler.profile() as profile:
        sys.settrace(trace)
        for _ in range(STEPS):
            step()
        sys.settrace(None)
        torch.cuda.synchronize()

    def line_of(event):
        names = (each.name.split() for each in ancestors(event))
        return next((words[1] for words in names if words[0] == "line"), None)

    events = [event for event in profile.events() if event.device_type.name == "CPU"]
    # Operators that make no node have the number of the next one that does.
    forward = {event.sequence_nr: line_of(event) for event in events if line_of(event)}
    total_ns = Counter()
    for event in events:
        node = next((each for each in ancestors(event) if "evaluate_function" in each.name), None)
        line = line_of(event) if node is None else forward.get(node.sequence_nr)
        total_ns[line] += sum(kernel.duration for kernel in event.kernels) * 1000
    return total_ns


def main():
    step = make_step(sys.argv[1])
    if sys.argv[2] == "torch.profiler":
        print(json.dumps(profile_lines(step)))
        return
    torch.cuda.profiler.start()
    for _ in range(STEPS):
        step()
    torch.cuda.synchronize()
    print("{}")


main()
