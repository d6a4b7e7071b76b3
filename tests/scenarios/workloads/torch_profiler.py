"""Launches 10 kernels. Then three times, 20 or none under torch.profiler and 30 more. Prints how
many that profiler saw each time."""

import time

import torch
from torch.profiler import ProfilerActivity, profile

data = torch.zeros(1024, device="cuda")


def add(name, times):
    with torch.cuda.nvtx.range(name):
        for _ in range(times):
            data.add_(1)
    torch.cuda.synchronize()


def profiled(times):
    with profile(activities=[ProfilerActivity.CUDA]) as profiler:
        add("during", times)
    # With TEARDOWN_CUPTI=1, it lets go of CUPTI inside a later call to CUDA.
    for _ in range(10):
        torch.cuda.synchronize()
        time.sleep(0.1)
    add("after", 30)
    return sum("elementwise" in event.name for event in profiler.events())


add("before", 10)
print([profiled(times) for times in (20, 0, 20)])
