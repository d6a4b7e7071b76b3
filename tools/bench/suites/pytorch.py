"""A transformer in PyTorch: training, and a batch-1 forward pass, plain and as a graph."""

import sys

import peers
import turns
from harness import FLOOR_GUARD, NO_PROFILER, WORKLOADS, Bench
from results import Results

COMMAND = [sys.executable, str(WORKLOADS / "transformer.py"), "--turns"]
# Brief, since torch.profiler stops recording once its buffers are full.
REPLAYS = 25
GRAPH_TURNS = 8
# Proton records no copies.
EQUAL_COVERAGE = (("kernels only", "Proton"), ("gpuprofile", "torch.profiler"))


def run(bench: Bench) -> None:
    if bench.simulated:
        print("PyTorch needs a real GPU")
        return
    rounds = [play_round(bench) for _ in range(bench.rounds)]
    training, forward, graph = (Results.joined(parts) for parts in zip(*rounds, strict=True))
    judge_training(bench, training)
    judge_beside_peers(bench, forward)
    judge_graph(bench, graph)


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


def judge_beside_peers(bench: Bench, results: Results) -> None:
    results.show("a forward pass, ms", "ms")
    for pair in (*EQUAL_COVERAGE, ("gpuprofile", "nsys")):
        bench.against_peer(results, "ms", "a forward pass", pair)


def judge_graph(bench: Bench, results: Results) -> None:
    """The tracers are within half a percent of one another here, which is noise."""
    results.show("a forward pass as a graph (nsys: whole graphs only), ms", "ms")
    ratio = results.ratio("gpuprofile", "floor", "ms")
    bench.at_most("a forward pass as a graph, against the floor", ratio, FLOOR_GUARD, " x")
