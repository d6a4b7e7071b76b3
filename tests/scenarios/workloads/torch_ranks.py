"""Two ranks on one GPU add up their numbers over NCCL, eagerly and from a graph. Each poses as a
host of its own, since NCCL refuses two ranks on one GPU. Prints how many sums were wrong."""

import os
import sys
from pathlib import Path

import torch
import torch.distributed as dist

ROUNDS = 60
ADDS = 20

rank = 0 if os.fork() else 1
os.environ |= {
    "NCCL_HOSTID": f"host{rank}",
    "NCCL_SOCKET_IFNAME": "lo",
    "NCCL_IB_DISABLE": "1",
    "NCCL_RAS_ENABLE": "0",
}
store = Path("store").absolute().as_uri()
dist.init_process_group("nccl", store, rank=rank, world_size=2, device_id=torch.device("cuda", 0))
numbers = torch.zeros(1024, device="cuda")


def step():
    numbers.fill_(rank)
    for _ in range(ADDS):
        numbers.add_(1)
    dist.all_reduce(numbers)


def wrong_sums(run):
    wrong = 0
    for _ in range(ROUNDS):
        run()
        wrong += numbers.sum().item() != 1024 * (2 * ADDS + 1)
    return wrong


wrong = wrong_sums(step)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    step()
wrong += wrong_sums(graph.replay)
# NCCL does not end while a graph that holds its work is alive.
del graph
dist.destroy_process_group()
if rank == 1:
    sys.exit(wrong)
print(wrong + os.wait()[1])
