"""Profiles a training step and a graph from within, after CUDA has started, in turn with
torch.profiler. Prints what each saw. With `whole`, only runs the steps, in a range."""

import json
import sys
import time

import gpuprofile
import torch
from torch.profiler import DeviceType, ProfilerActivity

STEPS = 5
COPY_BYTES = 1 << 30

model = torch.nn.TransformerEncoderLayer(256, 4, 1024, dropout=0, batch_first=True).cuda()
optimizer = torch.optim.AdamW(model.parameters())
batch = torch.randn(16, 128, 256, device="cuda")
numbers = torch.zeros(1024, device="cuda")
large = torch.ones(COPY_BYTES // 4, device="cuda")


def train():
    for _ in range(STEPS):
        with gpuprofile.range("step"):
            optimizer.zero_grad()
            model(batch).square().mean().backward()
            optimizer.step()


def replay():
    for _ in range(STEPS):
        graph.replay()


def ours(work, **options):
    with gpuprofile.profile(**options) as run:
        work()
    assert [(each["lost"], each["unfinished"]) for each in run.processes] == [(0, [])]
    return run


def count(run):
    return sum(kernel["count"] - kernel["untimed"] for kernel in run.kernels)


def theirs(work, during=lambda: None):
    torch.cuda.synchronize()
    with torch.profiler.profile(activities=[ProfilerActivity.CUDA]) as profiler:
        work()
        during()
        torch.cuda.synchronize()
    on_gpu = (event for event in profiler.events() if event.device_type == DeviceType.CUDA)
    return sum(not event.name.startswith(("Memcpy", "Memset")) for event in on_gpu)


def try_ours():
    try:
        ours(lambda: None)
    except gpuprofile.Error as error:
        seen["refusal"] = str(error)


def bytes_read():
    (kernel,) = ours(lambda: large.mul_(1), metrics=["dram__bytes_read.sum"]).kernels
    return kernel["counters"]["dram__bytes_read.sum"]["value"] / COPY_BYTES


train()
numbers.add_(0)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    for _ in range(10):
        numbers.add_(1)
replay()
torch.cuda.synchronize()

if sys.argv[1:] == ["whole"]:
    with gpuprofile.range("measured"):
        train()
        torch.cuda.synchronize()
    print("null")
    sys.exit()

seen = {}
first = ours(train)
print(first, file=sys.stderr)
seen["line"] = first.lines[0]["function"]
seen["train"] = [count(first), count(ours(train))]
seen["graph"] = [count(ours(replay)), count(ours(replay))]
replay()
seen["read"] = [bytes_read(), bytes_read()]
seen["counted_graph"] = count(ours(replay, metrics="dram__bytes_read.sum"))
seen["their_train"] = [theirs(train, during=try_ours)]
seen["train"].append(count(ours(train)))
seen["their_train"].append(theirs(train))
seen["their_graph"] = theirs(replay)
seen["graph"].append(count(ours(replay)))
began = time.perf_counter()
for _ in range(10):
    with gpuprofile.profile():
        numbers.add_(0)
seen["ms_for_a_profile"] = (time.perf_counter() - began) * 100
seen["sum"] = numbers.sum().item() / (1024 * 10 * STEPS)
print(json.dumps(seen))
