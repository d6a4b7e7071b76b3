"""Empty kernels, launched as fast as the host can."""

import peers
import turns
from harness import NO_PROFILER, Bench, Results

KEY = "us_per_kernel"
TURNS = 4
# Each process is a few percent faster or slower for life, so a close race takes many of them.
DUELS = 6


def run(bench: Bench) -> None:
    rounds = [play_round(bench) for _ in range(bench.rounds)]
    one, many, nodes = (Results.joined(parts) for parts in zip(*rounds, strict=True))
    duels = [play_duel(bench) for _ in range(DUELS * bench.rounds)]
    one_close, many_close = (Results.joined(parts) for parts in zip(*duels, strict=True))

    judge_launches(bench, one, one_close, "an empty launch")
    sources = ("gpuprofile", "launches only")
    bench.no_slower(one_close, KEY, "calls, stacks and health", sources, 1.02)
    bench.no_slower(one, KEY, "preloaded but off", (bench.off().name, NO_PROFILER.name), 1)
    judge_launches(bench, many, many_close, "an empty launch from 8 threads")
    nodes.show("a graph node (nsys: whole graphs only), us", KEY)
    for name in ("gpuprofile", "compressed"):
        ratio = nodes.ratio(name, "floor", KEY)
        bench.at_most(f"a graph node, {name} against the floor", ratio, 1.05, " x")
    print("Each of our logs holds as many kernels as the floor counted.")


def play_round(bench: Bench) -> list[Results]:
    ours = [bench.ours(), bench.ours("compressed", GPU_PROFILE_LOG="log.jsonl.zst")]
    others = [NO_PROFILER, bench.off(), bench.floor(), *([] if bench.simulated else peers.nsys())]
    with turns.match(bench, [bench.program("storm"), "turns"], [*others, *ours]) as match:
        results = [*play_launches(bench, match), match.play(f"graph {bench.size(100_000)}", 3)]
        match.reports([profiler.name for profiler in ours])
    return results


def play_duel(bench: Bench) -> list[Results]:
    ours = [bench.ours(), bench.launches_only()]
    with turns.match(bench, [bench.program("storm"), "turns"], [bench.floor(), *ours]) as match:
        results = play_launches(bench, match)
        match.reports([profiler.name for profiler in ours])
    return results


def play_launches(bench: Bench, match: turns.Match) -> list[Results]:
    return [
        match.play(f"empty {bench.size(5_000)}", TURNS),
        match.play(f"threads {bench.size(16_000)}", TURNS, one_core=False),
    ]


def judge_launches(bench: Bench, results: Results, close: Results, what: str) -> None:
    results.show(f"{what}, us", KEY)
    close.show(f"{what}, in {DUELS} times as many processes, us", KEY)
    bench.at_most(f"{what} against the floor", close.ratio("gpuprofile", "floor", KEY), 1.03, " x")
    if "nsys" in results.runs:
        bench.at_most(f"{what} against nsys", results.ratio("gpuprofile", "nsys", KEY), 1, " x")
