"""Runs under torch.profiler: traced.py NAME...
Each name gives NAME.json.gz, or one file for each rank, with PyTorch's own totals beside it."""

import gzip
import json
import os
import re
import sys
import tempfile
import time
from pathlib import Path

import torch
import torch.distributed as dist
from torch.profiler import ProfilerActivity, profile, record_function, schedule

STEPS = 8
WIDTH = 1024


def read_batch():
    time.sleep(0.01)
    return torch.ones(2048, WIDTH)


def predict(model, batch):
    return model(batch).square().mean()


def training(_rank=0, wrap=lambda model: model):
    layers = torch.nn.Linear(WIDTH, WIDTH), torch.nn.ReLU(), torch.nn.Linear(WIDTH, WIDTH)
    model = wrap(torch.nn.Sequential(*layers).cuda())
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)

    def step():
        batch = read_batch().cuda()
        with record_function("forward"):
            loss = predict(model, batch)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        loss.item()

    return step


def compiled(_rank):
    return training(wrap=torch.compile)


def ddp(rank):
    """Rank 1's host is late."""
    inner = training(wrap=torch.nn.parallel.DistributedDataParallel)

    def step():
        if rank == 1:
            time.sleep(0.05)
        inner()

    return step


def save(name, profiler):
    with tempfile.NamedTemporaryFile(suffix=".json") as raw:
        profiler.export_chrome_trace(raw.name)
        # With no path of this machine.
        text = re.sub(rb'"/tmp/[^"/]*', b'"/scratch', Path(raw.name).read_bytes())
    Path(f"{name}.json.gz").write_bytes(gzip.compress(text, mtime=0))
    rows = [
        {
            "name": row.key,
            "on": row.device_type.name,
            "annotation": row.is_user_annotation,
            "count": row.count,
            "self_gpu_us": row.self_device_time_total,
        }
        for row in profiler.key_averages()
        if row.self_device_time_total
    ]
    Path(f"{name}.totals").write_text(json.dumps(rows) + "\n")


def trace(name, step, **options):
    for _ in range(3):
        step()
    torch.cuda.synchronize()
    plan = schedule(wait=0, warmup=1, active=STEPS, repeat=1)
    with profile(schedule=plan, on_trace_ready=lambda done: save(name, done), **options) as running:
        for _ in range(1 + STEPS):
            step()
            running.step()


STACKS = {"with_stack": True, "record_shapes": True}
RUNS = {
    "stacks": (training, 1, STACKS | {"profile_memory": True}),
    "plain": (training, 1, {}),
    "gpu_only": (training, 1, {"activities": [ProfilerActivity.CUDA]}),
    "compiled": (compiled, 1, STACKS),
    "ddp": (ddp, 2, STACKS),
}


def run_rank(name, rank, store):
    make_step, ranks, options = RUNS[name]
    if ranks == 1:
        return trace(name, make_step(rank), **options)
    # NCCL refuses two ranks on one GPU, unless each poses as a host of its own.
    os.environ |= {"NCCL_HOSTID": f"host{rank}", "NCCL_SOCKET_IFNAME": "lo"}
    os.environ |= {"NCCL_IB_DISABLE": "1", "NCCL_RAS_ENABLE": "0"}
    gpu = torch.device("cuda", 0)
    dist.init_process_group("nccl", store, rank=rank, world_size=ranks, device_id=gpu)
    trace(f"{name}_rank{rank}", make_step(rank), **options)
    return dist.destroy_process_group()


def run(name):
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "store").as_uri()
        fork = torch.multiprocessing.get_context("fork")
        ranks = [fork.Process(target=run_rank, args=(name, n, store)) for n in range(RUNS[name][1])]
        for rank in ranks:
            rank.start()
        for rank in ranks:
            rank.join(45)
            rank.kill()
    print(name, *(rank.exitcode for rank in ranks), flush=True)


if __name__ == "__main__":
    for each in sys.argv[1:]:
        run(each)
