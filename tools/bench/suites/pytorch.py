"""A transformer in PyTorch: training, and a batch-1 forward pass, plain and as a graph."""

import sys

import peers
import turns
from harness import NO_PROFILER, TRANSFORMER, Bench, kernel_count
from results import Figures, Results

COMMAND = [sys.executable, str(TRANSFORMER), "--turns"]
# Brief, since torch.profiler stops recording once its buffers are full.
REPLAYS = 25
GRAPH_TURNS = 8
LONG_TURNS = 2
# Proton records no copies.
EQUAL_COVERAGE = (("kernels only", "Proton"), ("gpuprofile", "torch.profiler"))


def run(bench: Bench) -> None:
    if bench.simulated:
        print("PyTorch needs a real GPU")
        return
    rounds = [play_round(bench) for _ in range(bench.rounds)]
    training, forward, graph = (Results.joined(parts) for parts in zip(*rounds, strict=True))
    judge_training(bench, training)
    judge_beside_peers(bench, forward, "a forward pass", "gpuprofile")
    judge_beside_peers(bench, graph, "a forward pass as a graph", "whole graphs")
    judge_sampled(bench, "training", "train 50", 1.005)
    error = judge_sampled(bench, "a graph", "graph 10000", 1.02)
    bench.at_most("site's worst error in a kernel's share of time", error, 2, " points")


def play_round(bench: Bench) -> list[Results]:
    kernels_only = bench.ours("kernels only", GPU_PROFILE_TRACE_COPIES="false")
    ours = [bench.ours(), bench.launches_only(), kernels_only, bench.site()]
    tracers = [NO_PROFILER, bench.floor(), *ours, *peers.nsys(), *peers.in_pytorch()]
    names = [profiler.name for profiler in tracers]
    whole_graphs = bench.ours("whole graphs", GPU_PROFILE_TRACE_GRAPHS="whole")
    with turns.match(bench, COMMAND, [*tracers, whole_graphs]) as match:
        training = match.play("train 4", 4, names)
        forward = match.play("forward 5", 16, names)
        graph = match.play(f"graph {REPLAYS}", GRAPH_TURNS)
        logged = sum(each["count"] for each in match.report("whole graphs")["graphs"])
        # Each turn begins with a replay that is not timed.
        bench.all_counted("whole graphs", logged, GRAPH_TURNS * (REPLAYS + 1))
        match.check_against_floor(ours)
    return [training, forward, graph]


def judge_training(bench: Bench, results: Results) -> None:
    results.show("a training step, ms", "ms")
    ratio = results.ratio("gpuprofile", "floor", "ms")
    bench.at_most("training, gpuprofile against the floor", ratio, 1.003, " x")
    bench.no_slower(
        results, "ms", "calls, stacks and health", ("gpuprofile", "launches only"), 1.003
    )


def judge_beside_peers(bench: Bench, results: Results, what: str, like_nsys: str) -> None:
    results.show(f"{what}, ms", "ms")
    for pair in (*EQUAL_COVERAGE, (like_nsys, "nsys")):
        bench.against_peer(results, "ms", what, pair)


def judge_sampled(bench: Bench, what: str, request: str, limit: float) -> float:
    """Returns the worst error in a kernel's share of time, in points."""
    rounds = [play_sampled(bench, request) for _ in range(bench.rounds)]
    results = Results.joined([results for results, _ in rounds])
    results.show(f"{what} in long turns, ms", "ms")
    ratio = results.ratio("site", NO_PROFILER.name, "ms")
    bench.at_most(f"{what}, site against no profiler", ratio, limit, " x")
    return max(error for _, error in rounds)


def play_sampled(bench: Bench, request: str) -> tuple[Results, float]:
    """A sampler's cost comes in bursts some seconds apart, so the turns are long."""
    with turns.match(bench, COMMAND, [NO_PROFILER, bench.site(), bench.ours()]) as match:
        results = match.play(request, LONG_TURNS)
        estimated, exact = match.report("site"), match.report("gpuprofile")
    bench.all_counted("site", kernel_count(estimated), kernel_count(exact))
    marked = estimated["estimated"]
    bench.verdict("its report is marked as an estimate", met=marked, measured=str(marked))
    return results, share_error(estimated, exact)


def share_error(estimated: Figures, exact: Figures) -> float:
    def shares(report: Figures) -> dict[str, float]:
        total = sum(kernel["total_ns"] for kernel in report["kernels"])
        return {k["signature"]: 100 * k["total_ns"] / total for k in report["kernels"]}

    guesses = shares(estimated)
    return max(abs(guesses.get(kernel, 0) - share) for kernel, share in shares(exact).items())
