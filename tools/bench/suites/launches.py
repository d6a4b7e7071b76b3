"""Empty kernels, launched as fast as the host can."""

import peers
import turns
from harness import FLOOR_GUARD, NO_PROFILER, Bench, Profiler
from results import Results, middle_half

KEY = "us_per_kernel"
TURNS = 4
# Each process is a few percent faster or slower for life, so a close race takes many of them.
DUELS = 6


def run(bench: Bench) -> None:
    rounds = [play_round(bench) for _ in range(bench.rounds)]
    one, many, nodes = (Results.joined(parts) for parts in zip(*rounds, strict=True))
    duels = [play_duel(bench) for _ in range(DUELS * bench.rounds)]
    one_close, many_close, nodes_close = (
        Results.joined(parts) for parts in zip(*duels, strict=True)
    )

    judge_launches(bench, one, one_close, "an empty launch")
    sources = ("gpuprofile", "launches only")
    bench.no_slower(one_close, KEY, "calls, stacks and health", sources, 1.02)
    judge_off(bench, one_close)
    judge_launches(bench, many, many_close, "an empty launch from 8 threads")
    judge_nodes(bench, nodes, nodes_close)
    judge_whole_processes(bench)
    print("Each full trace holds as many kernels as the floor counted.")


def play_round(bench: Bench) -> list[Results]:
    peer = [] if bench.simulated else peers.nsys()
    return play(bench, [bench.ours(), bench.site()], [NO_PROFILER, bench.floor(), *peer])


def play_duel(bench: Bench) -> list[Results]:
    compressed = bench.ours("compressed", GPU_PROFILE_LOG="log.jsonl.zst")
    ours = [bench.ours(), compressed, bench.launches_only()]
    return play(bench, ours, [NO_PROFILER, bench.off(), bench.floor()])


def play(bench: Bench, ours: list[Profiler], others: list[Profiler]) -> list[Results]:
    with turns.match(bench, [bench.program("storm"), "turns"], [*others, *ours]) as match:
        nodes = match.play(f"graph {bench.size(100_000)}", 3)
        one = match.play(f"empty {bench.size(5_000)}", TURNS)
        many = match.play(f"threads {bench.size(16_000)}", TURNS, one_core=False)
        match.check_against_floor(ours)
    return [one, many, nodes]


def judge_nodes(bench: Bench, results: Results, close: Results) -> None:
    results.show("a graph node (nsys: whole graphs only), us", KEY)
    close.show(f"a graph node, in {DUELS} times as many processes, us", KEY)
    for name in ("gpuprofile", "compressed"):
        ratio = close.ratio(name, "floor", KEY)
        bench.at_most(f"a graph node, {name} against the floor", ratio, FLOOR_GUARD, " x")
        rate = 1 / close.median(name, KEY)
        bench.target(
            f"graph nodes, {name}, over a million a second",
            met=rate > 1,
            measured=f"{rate:.3g} million; the floor, {1 / close.median('floor', KEY):.3g}",
        )


def judge_whole_processes(bench: Bench) -> None:
    """Work that a profiler puts off is done between turns, and so only this shows it."""
    command = [bench.program("storm"), "graph", str(bench.size(1_000_000))]
    results = bench.compare(command, [bench.floor(), bench.ours()])
    results.show("a graph node, in processes that launch a million without a pause, us", KEY)
    ratio = results.ratio("gpuprofile", "floor", KEY)
    bench.at_most("a graph node without a pause, against the floor", ratio, FLOOR_GUARD, " x")


def judge_launches(bench: Bench, results: Results, close: Results, what: str) -> None:
    results.show(f"{what}, us", KEY)
    close.show(f"{what}, in {DUELS} times as many processes, us", KEY)
    ratio = close.ratio("gpuprofile", "floor", KEY)
    bench.at_most(f"{what} against the floor", ratio, FLOOR_GUARD, " x")
    bench.against_peer(results, KEY, what, ("gpuprofile", "nsys"))


def judge_off(bench: Bench, results: Results) -> None:
    """A cost of nothing cannot be measured, but it is as often below 1 as above."""
    pair = (bench.off().name, NO_PROFILER.name)
    low, high = middle_half(results.ratios(*pair, KEY))
    ratio = results.ratio(*pair, KEY)
    bench.target(
        "preloaded but off, at most 1.01 x, and no slower in a quarter of the turns",
        met=low <= 1 and ratio <= 1.01,
        measured=f"{ratio:.4g} x ({low:.4g} to {high:.4g})",
    )
