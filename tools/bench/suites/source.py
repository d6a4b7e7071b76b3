"""Finding hot lines, beside Nsight Compute's source counters, and PyTorch training on a budget."""

import shutil
import statistics
import sys
import time

from harness import NO_PROFILER, WORKLOADS, Bench, Profiler, WorkloadError
from results import Figures, Results


def run(bench: Bench) -> None:
    hot_lines(bench)
    if bench.simulated:
        print("PyTorch needs a real GPU")
    else:
        training(bench)


def hot_lines(bench: Bench) -> None:
    """Whole processes, of ten kernels in five rounds."""
    command = [bench.program("hot_lines"), "5"]
    profilers = [NO_PROFILER, bench.ours(GPU_PROFILE_CONFIG="source")]
    if (ncu := shutil.which("ncu")) and not bench.simulated:
        options = ["--clock-control", "none", "--section", "SourceCounters", "-o", "report"]
        profilers.append(Profiler("ncu", wrapper=[ncu, *options]))
    runs: dict[str, list[Figures]] = {profiler.name: [] for profiler in profilers}
    for _ in range(bench.rounds):
        for profiler in profilers:
            with bench.folder() as folder:
                began = time.perf_counter()
                bench.execute([*profiler.wrapper, *command], folder, profiler.variables)
                runs[profiler.name].append({"s": time.perf_counter() - began})
                if profiler.is_ours and len(bench.report(folder)["sampled_kernels"]) != 10:
                    raise WorkloadError("not every kernel was sampled")
    results = Results(runs)
    results.show("the whole program, s", "s")
    what = "time added to find hot lines, against ncu"
    if "ncu" not in runs:
        bench.not_judged(what, "ncu was not run")
        return
    plain, ours, theirs = (results.values(profiler.name, "s") for profiler in profilers)
    shares = [(a - base) / (b - base) for base, a, b in zip(plain, ours, theirs, strict=True)]
    bench.at_most(what, statistics.median(shares), 0.1, " x")


def training(bench: Bench) -> None:
    """Long enough for the budget to have paid for its first stretch of sampling, and a second."""
    budget = bench.ours(
        "budget", GPU_PROFILE_CONFIG="source", GPU_PROFILE_SOURCE_LAUNCHES="budget 2%"
    )
    workload = [sys.executable, str(WORKLOADS / "transformer.py"), "--seconds"]
    results = Results(
        {
            profiler.name: [bench.measure([*workload, seconds], profiler)]
            for profiler, seconds in ((NO_PROFILER, "10"), (budget, "60"))
        }
    )
    results.show("a training step, ms", "ms")
    sampled = [
        sum(kernel["launches"] for kernel in run["report"]["sampled_kernels"])
        for run in results.runs["budget"]
    ]
    print(f"  launches sampled: {sampled}")
    if min(sampled) == 0:
        raise WorkloadError("the budget sampled nothing")
    percent = 100 * (results.ratio("budget", NO_PROFILER.name, "ms") - 1)
    bench.at_most("training on a budget of 2%, against no profiler", percent, 3, "%")
