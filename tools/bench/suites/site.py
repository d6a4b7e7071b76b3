"""What the site preset costs, against no profiler, and how near its estimates come in PyTorch."""

import math
import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import accuracy
import turns
from harness import WORKLOADS, Bench, Profiler

# Each process is a little faster or slower for life, so the interval is taken over pairs of them.
PAIRS_IN_A_ROUND = 3
# Student's t for 95%, by degrees of freedom. Past the table, its last entry errs on the safe side.
T_VALUES = (math.inf, 12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.20)
# The same layout of memory and of dictionaries in each copy takes away much of that difference.
SAME_LAYOUT = ("setarch", "--addr-no-randomize")


@dataclass(frozen=True)
class Work:
    title: str
    request: str
    turns: int
    limit: float
    # The median leaves out the machine's hiccups, and is fair only if each turn holds many samples.
    average: Callable[[Sequence[float]], float] = statistics.median
    key: str = "ms"
    one_core: bool = True


LLAMA = (
    Work("a Llama decoding eagerly", "decode 12", 24, 1.01),
    # A graph's nodes are timed less than once a second.
    Work("a Llama decoding from a graph", "decode_graph 150", 8, 1.01, statistics.mean),
    Work("training", "train 4", 5, 1.003),
)
LAUNCHES = (
    Work("an empty launch", "empty 10000", 16, 1.06, key="us_per_kernel"),
    Work("the same from 8 threads", "threads 32000", 12, 1.06, key="us_per_kernel", one_core=False),
)


def run(bench: Bench) -> None:
    with turns.match(bench, [bench.program("storm"), "turns"], players(bench)) as match:
        for work in LAUNCHES:
            judge_cost(bench, match, work)
    if bench.simulated:
        print("PyTorch needs a real GPU")
        return
    # Each of these logs one kind of work, and nothing of the start.
    off = {"GPU_PROFILE_TRACE_START": "off"}
    witnesses = [
        each
        for work in LLAMA
        for each in (
            bench.site(f"sampled {work.request}", **off),
            bench.ours(f"traced {work.request}", GPU_PROFILE_LOG_DETAIL="summary", **off),
        )
    ]
    command = [sys.executable, str(WORKLOADS / "llama.py")]
    with turns.match(bench, command, [*players(bench), *witnesses]) as match:
        for work in LLAMA:
            judge_cost(bench, match, work)
        estimates = [each for work in LLAMA for each in judge_estimates(bench, match, work)]
    accuracy.judge_coverage(bench, estimates)


def pairs(bench: Bench) -> list[tuple[str, str]]:
    return [(f"site {n}", f"bare {n}") for n in range(PAIRS_IN_A_ROUND * bench.rounds)]


def players(bench: Bench) -> list[Profiler]:
    copies = [each for site, bare in pairs(bench) for each in (bench.site(site), Profiler(bare))]
    return [
        Profiler(each.name, {**each.variables, "PYTHONHASHSEED": "0"}, SAME_LAYOUT)
        for each in (*copies, bench.injected_site(), bench.ours("a full trace"))
    ]


def judge_cost(bench: Bench, match: turns.Match, work: Work) -> None:
    names = [each.name for each in players(bench)]
    count = 1 if bench.simulated else work.turns
    # A graph's first launches are all timed.
    match.play(work.request, 1, names, one_core=work.one_core)
    results = match.play(work.request, count, names, one_core=work.one_core)

    def ratio(name: str, base: str) -> float:
        return work.average(results.ratios(name, base, work.key))

    ratios = [ratio(*pair) for pair in pairs(bench)]
    mean = statistics.mean(ratios)
    t_value = T_VALUES[min(len(ratios), len(T_VALUES)) - 1]
    margin = t_value * statistics.stdev(ratios) / math.sqrt(len(ratios))
    bare = statistics.mean(results.median(base, work.key) for _, base in pairs(bench))
    print(f"{work.title}: {bare:.4g} {work.key.split('_')[0]} with no profiler")
    print("  site, in each pair of processes: " + " ".join(f"{each:.4f}" for each in ratios))
    for name in names[-2:]:
        print(f"  {name}: {statistics.mean(ratio(name, base) for _, base in pairs(bench)):.3f} x")
    what = f"{work.title}, site at most {work.limit} x"
    measured = f"{mean:.4f} x, 95% from {mean - margin:.4f} to {mean + margin:.4f}"
    if mean - margin <= work.limit < mean + margin:
        bench.not_judged(what, f"{measured}; more rounds would narrow that")
    else:
        bench.target(what, met=mean <= work.limit, measured=measured)


def judge_estimates(bench: Bench, match: turns.Match, work: Work) -> list[accuracy.Estimate]:
    sampled, traced = (f"{way} {work.request}" for way in ("sampled", "traced"))
    step, count = work.request.split()
    match.play(work.request, 1, [sampled, traced])
    match.play("start", 1, [sampled, traced])
    match.play(f"{step} {int(count) * 30}", 1, [sampled], one_core=False)
    match.play(f"{step} {int(count) * 3}", 1, [traced], one_core=False)
    estimates = accuracy.estimates_of(match.report(sampled), match.report(traced))
    accuracy.judge(bench, work.title, estimates)
    return estimates
