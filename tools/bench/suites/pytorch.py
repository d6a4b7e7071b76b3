"""A transformer in PyTorch: training, and a batch-1 forward pass, plain and as a graph."""

import sys

import peers
import turns
from harness import NO_PROFILER, TRANSFORMER, Bench, kernel_count
from results import Figures

COMMAND = [sys.executable, str(TRANSFORMER), "--turns"]
# Brief, since torch.profiler stops recording once its buffers are full.
REPLAYS = 25
LONG_TURNS = 2
# Proton records no copies.
EQUAL_COVERAGE = (("kernels only", "Proton"), ("gpuprofile", "torch.profiler"))


def run(bench: Bench) -> None:
    if bench.simulated:
        print("PyTorch needs a real GPU")
        return
    kernels_only = bench.ours("kernels only", GPU_PROFILE_TRACE_COPIES="false")
    ours = [bench.ours(), bench.launches_only(), kernels_only, bench.site()]
    tracers = [NO_PROFILER, bench.floor(), *ours, *peers.nsys(), *peers.in_pytorch()]
    names = [profiler.name for profiler in tracers]
    whole_graphs = bench.ours("whole graphs", GPU_PROFILE_TRACE_GRAPHS="whole")
    with turns.match(bench, COMMAND, [*tracers, whole_graphs]) as match:
        training(bench, match, names)
        forward_pass(bench, match, names)
        graph(bench, match)
        match.check_against_floor(ours)
    sampled(bench, "training", "train 50", 1.005)
    error = share_error(*sampled(bench, "a graph", "graph 10000", 1.02))
    bench.at_most("site's worst error in a kernel's share of time", error, 2, " points")


def training(bench: Bench, match: turns.Match, names: list[str]) -> None:
    results = match.play("train 4", 2 * bench.rounds, names)
    results.show("a training step, ms", "ms")
    ratio = results.ratio("gpuprofile", "floor", "ms")
    bench.at_most("training, gpuprofile against the floor", ratio, 1.003, " x")
    bench.no_slower(
        results, "ms", "calls, stacks and health", ("gpuprofile", "launches only"), 1.003
    )


def forward_pass(bench: Bench, match: turns.Match, names: list[str]) -> None:
    results = match.play("forward 5", 8 * bench.rounds, names)
    results.show("a forward pass, ms", "ms")
    for pair in (*EQUAL_COVERAGE, ("gpuprofile", "nsys")):
        bench.against_peer(results, "ms", "a forward pass", pair)


def graph(bench: Bench, match: turns.Match) -> None:
    count = 4 * bench.rounds
    results = match.play(f"graph {REPLAYS}", count)
    results.show("a forward pass as a graph (nsys: whole graphs only), ms", "ms")
    for pair in (*EQUAL_COVERAGE, ("whole graphs", "nsys")):
        bench.against_peer(results, "ms", "a graph", pair)
    logged = sum(graph["count"] for graph in match.report("whole graphs")["graphs"])
    # Each turn begins with a replay that is not timed.
    bench.all_counted("whole graphs", logged, count * (REPLAYS + 1))


def sampled(bench: Bench, what: str, request: str, limit: float) -> tuple[Figures, Figures]:
    """A sampler's cost comes in bursts some seconds apart, so the turns are long.

    Returns its report, and that of a full trace.
    """
    with turns.match(bench, COMMAND, [NO_PROFILER, bench.site(), bench.ours()]) as match:
        results = match.play(request, LONG_TURNS)
        estimated, exact = match.report("site"), match.report("gpuprofile")
    results.show(f"{what} in long turns, ms", "ms")
    ratio = results.ratio("site", NO_PROFILER.name, "ms")
    bench.at_most(f"{what}, site against no profiler", ratio, limit, " x")
    bench.all_counted("site", kernel_count(estimated), kernel_count(exact))
    marked = estimated["estimated"]
    bench.target("its report is marked as an estimate", met=marked, measured=str(marked))
    return estimated, exact


def share_error(estimated: Figures, exact: Figures) -> float:
    def shares(report: Figures) -> dict[str, float]:
        total = sum(kernel["total_ns"] for kernel in report["kernels"])
        return {k["signature"]: 100 * k["total_ns"] / total for k in report["kernels"]}

    guesses = shares(estimated)
    return max(abs(guesses.get(kernel, 0) - share) for kernel, share in shares(exact).items())
