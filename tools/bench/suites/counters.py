"""A counted launch beside Nsight Compute's, and PyTorch training on a budget or sampled."""

import shutil
import sys

from harness import WORKLOADS, Bench, Profiler, WorkloadError
from results import Figures

ONE_PASS = (
    "gpu__time_duration.sum,dram__bytes_read.sum,dram__bytes_write.sum,smsp__inst_executed.sum,"
    "sm__warps_active.avg.pct_of_peak_sustained_active"
)
MANY_PASSES = ONE_PASS + ",sm__throughput.avg.pct_of_peak_sustained_elapsed"
LAUNCH_COSTS = (
    # what it is, metrics, launches, most that we may cost as a multiple of ncu
    ("a one-pass launch", ONE_PASS, 128, 1 / 15),
    ("a many-pass launch", MANY_PASSES, 16, 0.55),
)


def run(bench: Bench) -> None:
    for what, metrics, launches, limit in LAUNCH_COSTS:
        counted_launch(bench, what, metrics, launches, limit)
    if bench.simulated:
        print("PyTorch needs a real GPU")
    else:
        training(bench)


def counted_launch(bench: Bench, what: str, metrics: str, launches: int, limit: float) -> None:
    profilers = [bench.ours(GPU_PROFILE_METRICS=metrics)]
    if (ncu := shutil.which("ncu")) and not bench.simulated:
        options = ["--clock-control", "none", "--metrics", metrics]
        profilers.append(Profiler("ncu", wrapper=[ncu, *options]))
    results = bench.compare([bench.program("counters"), "cost", str(launches)], profilers)
    if any(counted(run) != run["kernels"] for run in results.runs["gpuprofile"]):
        raise WorkloadError("not every launch was counted")
    results.show(f"{what} of a 12 us kernel, ms", "ms_per_launch")
    if "ncu" in results.runs:
        ratio = results.ratio("gpuprofile", "ncu", "ms_per_launch")
        bench.at_most(f"{what} against ncu", ratio, limit, " x")
    else:
        bench.not_judged(f"{what} against ncu", "ncu was not run")


def training(bench: Bench) -> None:
    """Whole runs, since a GPU's counters serve one process at a time."""
    budget = {"GPU_PROFILE_METRICS": ONE_PASS, "GPU_PROFILE_COUNTERS_LAUNCHES": "budget 2%"}
    profilers = [
        bench.ours("budget 2%", **budget),
        bench.ours("tracing"),
        bench.ours("sampling at 1 ms", GPU_PROFILE_SAMPLING_INTERVAL="1ms"),
    ]
    command = [sys.executable, str(WORKLOADS / "transformer.py"), "--seconds", "6"]
    results = bench.compare(command, profilers)
    results.show("a training step, ms", "ms")
    for name, count, limit in (("budget 2%", counted, 2.5), ("sampling at 1 ms", sampled, 1)):
        counts = [count(run) for run in results.runs[name]]
        print(f"  {name}: {counts} {count.__name__}")
        if min(counts) == 0:
            raise WorkloadError(f"a log of {name} holds no counters")
        points = 100 * (results.ratio(name, "tracing", "ms") - 1)
        bench.at_most(f"training, {name} beyond tracing", points, limit, " points")


def counted(run: Figures) -> int:
    return sum(kernel["disturbed"] for kernel in run["report"]["kernels"] if kernel["counters"])


def sampled(run: Figures) -> int:
    return sum(device["count"] for device in run["report"]["samples"])
