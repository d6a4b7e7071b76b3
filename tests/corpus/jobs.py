"""Runs jobs of four ranks on one GPU, over real NCCL, one after another: jobs.py STYLE_FAULT...
Each job's logs go to a folder of that name. No variable gives a rank, as under
torch.multiprocessing.spawn."""

import os
import signal
import sys
import tempfile
import time
from pathlib import Path

import torch
import torch.distributed as dist
from torch.distributed.fsdp import fully_shard

RANKS = 4
STEPS = 20
WIDTH = 512
FAULTY_STEP = 12
HANG_S = 4


def layers():
    return torch.nn.Sequential(*(torch.nn.Linear(WIDTH, WIDTH) for _ in range(2))).cuda()


def training(model):
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    batch = torch.randn(4096, WIDTH, device="cuda")

    def step():
        model(batch).square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


def ddp(_rank):
    return training(torch.nn.parallel.DistributedDataParallel(layers()))


def fsdp(_rank):
    model = layers()
    for module in (*model, model):
        fully_shard(module)
    return training(model)


def subgroups(rank):
    """Pairs one way and then the other, so that lateness reaches rank 3 only through others."""
    near = [dist.new_group(pair) for pair in ([0, 1], [2, 3])][rank // 2]
    far = [dist.new_group(pair) for pair in ([0, 2], [1, 3])][rank % 2]
    small, large = torch.zeros(1024, device="cuda"), torch.zeros(4096, device="cuda")

    def step():
        dist.all_reduce(small, group=near)
        dist.all_reduce(large, group=far)

    return step


def experts(_rank):
    tokens, routed = torch.zeros(2, 16384, device="cuda")

    def step():
        dist.all_to_all_single(routed, tokens)
        dist.all_to_all_single(tokens, routed.relu())

    return step


def graph(_rank):
    numbers = torch.zeros(2048, device="cuda")
    dist.all_reduce(numbers)
    torch.cuda.synchronize()
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured):
        numbers.mul_(0.25)
        dist.all_reduce(numbers)
    return captured.replay


def calls(rank):
    """One of each kind."""
    one, all_ = torch.zeros(1024, device="cuda"), torch.zeros(RANKS * 1024, device="cuda")
    uneven = torch.zeros(RANKS * (rank + 1), device="cuda")

    def step():
        dist.all_gather_into_tensor(all_, one)
        dist.reduce_scatter_tensor(one, all_)
        dist.broadcast(one, 1)
        dist.reduce(one, 2)
        dist.all_to_all_single(uneven, all_[:10], [rank + 1] * RANKS, [1, 2, 3, 4])
        with dist._coalescing_manager():
            dist.all_reduce(one)
            dist.all_reduce(all_[:100])
        ring = [
            dist.P2POp(dist.isend, one, (rank + 1) % RANKS),
            dist.P2POp(dist.irecv, all_[:1024], (rank - 1) % RANKS),
        ]
        for request in dist.batch_isend_irecv(ring):
            request.wait()

    return step


def read_batch():
    time.sleep(0.05)


def run_rank(rank, style, fault, store):
    # NCCL refuses two ranks on one GPU, unless each poses as a host of its own.
    os.environ |= {"NCCL_HOSTID": f"host{rank}", "NCCL_SOCKET_IFNAME": "lo"}
    os.environ |= {"NCCL_IB_DISABLE": "1", "NCCL_RAS_ENABLE": "0"}
    gpu = torch.device("cuda", 0)
    dist.init_process_group("nccl", store, rank=rank, world_size=RANKS, device_id=gpu)
    step = STYLES[style](rank)
    side = 4096 if fault == "more" and rank == 2 else 2048
    cycles = 40_000_000 if fault == "slower" and rank == 2 else 200_000
    square = torch.zeros(side, side, device="cuda")
    for number in range(STEPS):
        if rank == 1 and (fault == "host" or (fault == "sometimes" and number % 4 == 3)):
            read_batch()
        if rank == 1 and fault == "missing" and number == FAULTY_STEP:
            time.sleep(2 * HANG_S)
        if rank == 3 and fault == "mismatched" and number == FAULTY_STEP:
            dist.broadcast(square[0], 0)
        square @ square @ square
        torch.cuda._sleep(cycles)
        step()
        if number == FAULTY_STEP - 1 and fault in ("missing", "mismatched"):
            signal.alarm(HANG_S)
        torch.cuda.synchronize()
    # NCCL does not end while a graph that holds its work is alive.
    del step
    dist.destroy_process_group()


STYLES = {each.__name__: each for each in (ddp, fsdp, subgroups, experts, graph, calls)}


def run_job(name):
    style, fault, *_ = name.split("_")
    os.environ["GPU_PROFILE_LOG"] = f"{name}/%p.jsonl"
    with tempfile.TemporaryDirectory() as folder:
        arguments = style, fault, Path(folder, "store").as_uri()
        fork = torch.multiprocessing.get_context("fork")
        ranks = [fork.Process(target=run_rank, args=(n, *arguments)) for n in range(RANKS)]
        for rank in ranks:
            rank.start()
        deadline = time.monotonic() + 25
        for rank in ranks:
            rank.join(max(deadline - time.monotonic(), 0))
            rank.kill()
    print(name, *(rank.exitcode for rank in ranks), flush=True)


if __name__ == "__main__":
    for job in sys.argv[1:]:
        run_job(job)
