"""The site preset's estimates against a full trace, over a minute of each hard pattern of work."""

import accuracy
from harness import Bench, Profiler
from results import Figures

PATTERNS = ("steady", "bursty", "phases", "rare")
SECONDS = 60
# A kernel takes what it was told to spin, and a little more. A short trace shows how much more.
TRACED_SECONDS = 2


def run(bench: Bench) -> None:
    estimates = []
    for pattern in PATTERNS:
        estimates += judge(bench, pattern, 1 if bench.simulated else SECONDS)
    accuracy.judge_coverage(bench, estimates)
    truth, report = play(bench, bench.site(), "copies", 1)
    copied = sum(copy["bytes"] for copy in report["copies"])
    measured = f"{copied:,} of {truth['bytes']:,}"
    bench.verdict("copied bytes are exact", met=copied == truth["bytes"], measured=measured)


def play(
    bench: Bench, profiler: Profiler, pattern: str, seconds: int
) -> tuple[dict[str, int], Figures]:
    with bench.folder() as folder:
        command = [bench.program("patterns"), pattern, str(seconds)]
        lines = bench.execute(command, folder, profiler.variables).splitlines()
        return {name: int(number) for name, number in map(str.split, lines)}, bench.report(folder)


def judge(bench: Bench, pattern: str, seconds: int) -> list[accuracy.Estimate]:
    truth, sampled = play(bench, bench.site(), pattern, seconds)
    full = bench.ours(GPU_PROFILE_LOG_DETAIL="summary")
    short, traced = play(bench, full, pattern, min(seconds, TRACED_SECONDS))
    for kernel in traced["kernels"]:
        name = kernel["name"]
        extra_ns = (kernel["total_ns"] - short[f"{name}_spun"]) / kernel["count"]
        kernel |= {"count": truth[name], "total_ns": truth[f"{name}_spun"] + extra_ns * truth[name]}
    # Each pattern has one stream.
    traced["busy_ns"] = sum(kernel["total_ns"] for kernel in traced["kernels"])
    counted = sum(kernel["count"] for kernel in sampled["kernels"])
    bench.all_counted(pattern, counted, sum(kernel["count"] for kernel in traced["kernels"]))
    estimates = accuracy.estimates_of(sampled, traced)
    accuracy.judge(bench, f"{pattern}, for {seconds} s", estimates)
    return estimates
