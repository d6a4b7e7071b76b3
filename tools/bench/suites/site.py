"""What the site preset costs, against no profiler, and how near its estimates come in PyTorch."""

import math
import re
import statistics
import sys
from dataclasses import dataclass, replace

import accuracy
import turns
from harness import WORKLOADS, Bench, Profiler
from intervals import interval_text, judge_mean
from results import Results

NO_WINDOW = {"GPU_PROFILE_TRACE_START": "off"}
# Each process is a few percent faster or slower for life, so an interval is taken over pairs of
# them. Copies of PyTorch are too large to have many of.
STORM_PAIRS = 12
PYTORCH_PAIRS = 3


@dataclass(frozen=True)
class Work:
    title: str
    request: str
    turns: int
    limit: float
    key: str = "ms"
    one_core: bool = True


DECODING = (
    Work("a Llama decoding eagerly", "decode 2", 160, 1.01),
    Work("a Llama decoding from a graph", "decode_graph 30", 40, 1.01),
)
TRAINING = Work("training", "train 4", 4, 1.003)
LAUNCHES = (
    Work("an empty launch", "empty 10000", 6, 1.06, key="us_per_kernel"),
    Work("the same from 8 threads", "threads 32000", 4, 1.06, key="us_per_kernel", one_core=False),
)


def run(bench: Bench) -> None:
    count = 2 if bench.simulated else STORM_PAIRS
    closed = [bench.site(f"closed {n}", **NO_WINDOW) for n in range(count)]
    command = [bench.program("storm"), "turns"]
    with turns.match(bench, command, [*players(bench, count), *closed]) as match:
        for work in LAUNCHES:
            results = play_pairs(bench, match, work, list(match.players))
            added = [results.ratio(f"closed {n}", f"bare {n}", work.key) for n in range(count)]
            print(f"  site, outside a window: {interval_text(added)}")
            judge(bench, work, pair_ratios(results, work))
    if bench.simulated:
        print("PyTorch needs a real GPU")
        return
    judge_pytorch(bench)


def judge_pytorch(bench: Bench) -> None:
    works = (*DECODING, TRAINING)
    # Each of these logs one kind of work, and nothing of the start.
    witnesses = [
        each
        for work in works
        for each in (
            bench.site(f"sampled {work.title}", **NO_WINDOW),
            bench.ours(f"traced {work.title}", GPU_PROFILE_LOG_DETAIL="summary", **NO_WINDOW),
        )
    ]
    timed = players(bench, PYTORCH_PAIRS)
    names = [each.name for each in timed]
    command = [sys.executable, str(WORKLOADS / "llama.py")]
    with turns.match(bench, command, [*timed, *witnesses]) as match:
        judge(bench, TRAINING, pair_ratios(play_pairs(bench, match, TRAINING, names), TRAINING))
        for work in DECODING:
            results = play_pairs(bench, match, replace(work, turns=work.turns // 8), names)
            print(f"  site, against other processes: {interval_text(pair_ratios(results, work))}")
            judge(bench, work, window_ratios(bench, match, work))
        estimates = [each for work in works for each in judge_estimates(bench, match, work)]
    accuracy.judge_coverage(bench, estimates)


def players(bench: Bench, pairs: int) -> list[Profiler]:
    copies = [
        each for n in range(pairs) for each in (bench.site(f"site {n}"), Profiler(f"bare {n}"))
    ]
    return [*copies, bench.injected_site(), bench.ours("a full trace")]


def play_pairs(bench: Bench, match: turns.Match, work: Work, names: list[str]) -> Results:
    # The first launches of each kernel and graph are all timed.
    match.play(work.request, 1, names, one_core=work.one_core)
    count = 1 if bench.simulated else work.turns * bench.rounds
    results = match.play(work.request, count, names, one_core=work.one_core)
    bases = [name for name in names if name.startswith("bare")]
    bare = statistics.mean(results.median(base, work.key) for base in bases)
    print(f"{work.title}: {bare:.4g} {work.key.split('_')[0]} with no profiler")
    for name in (bench.injected_site().name, "a full trace"):
        print(f"  {name}: {statistics.mean(results.ratio(name, b, work.key) for b in bases):.3f} x")
    return results


def pair_ratios(results: Results, work: Work) -> list[float]:
    sites = [name for name in results.runs if re.fullmatch(r"site \d+", name)]
    return [results.ratio(site, site.replace("site", "bare"), work.key) for site in sites]


def window_ratios(bench: Bench, match: turns.Match, work: Work) -> list[float]:
    """Within one process, which leaves out its own speed. Outside a window, a launch is only passed
    on. Each ratio is of the sums of a tenth of one process's turns."""
    ratios = []
    for n in range(PYTORCH_PAIRS):
        for _ in range(10):
            turns_each = work.turns * bench.rounds // 10
            (sums,) = match.play(f"window {work.request} {turns_each}", 1, [f"site {n}"]).runs[
                f"site {n}"
            ]
            ratios.append(sums["inside_ms"] / sums["outside_ms"])
    return ratios


def judge(bench: Bench, work: Work, ratios: list[float]) -> None:
    judge_mean(bench, f"{work.title}, site", ratios, work.limit)


def judge_estimates(bench: Bench, match: turns.Match, work: Work) -> list[accuracy.Estimate]:
    sampled, traced = (f"{way} {work.title}" for way in ("sampled", "traced"))
    step = work.request.split()[0]
    step_ms = match.play(work.request, 1, [sampled, traced]).median(sampled, "ms")
    match.play("start", 1, [sampled, traced])
    for name, seconds in ((sampled, min(12 * bench.rounds, 60)), (traced, 1)):
        match.play(f"{step} {math.ceil(seconds * 1000 / step_ms)}", 1, [name], one_core=False)
    estimates = accuracy.estimates_of(match.report(sampled), match.report(traced))
    accuracy.judge(bench, work.title, estimates)
    return estimates
