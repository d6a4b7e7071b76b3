"""What Python stacks add to the log, and eager decoding with them beside peers."""

import statistics
import sys
from dataclasses import replace

import peers
import turns
from harness import NO_PROFILER, WORKLOADS, Bench, Profiler, kernel_count
from results import Results

# Each process is a few percent faster or slower for life, so each profiler has several.
COPIES = 3
NO_STACKS = {"GPU_PROFILE_TRACE_STACKS": "off"}


def run(bench: Bench) -> None:
    if bench.simulated:
        print("PyTorch needs a real GPU")
        return
    operators = Profiler("--operators", wrapper=[bench.tool, "run", "--quiet", "--operators", "--"])
    kinds = [NO_PROFILER, bench.ours(), bench.ours("no stacks", **NO_STACKS), *peers.in_pytorch()]
    once = [*peers.nsys(), operators]
    copies = [replace(each, name=f"{each.name} {n}") for each in kinds for n in range(COPIES)]
    command = [sys.executable, str(WORKLOADS / "llama.py")]
    with turns.match(bench, command, [*copies, *once]) as match:
        match.play("decode 1", 1)
        judge_decoding(bench, match.play("decode 4", 5 * bench.rounds), [*kinds, *once])
        judge_size(bench, match)


def judge_decoding(bench: Bench, results: Results, profilers: list[Profiler]) -> None:
    def ratio(one: str, other: str) -> float:
        ones, others = ([n for n in results.runs if n.startswith(name)] for name in (one, other))
        return statistics.mean(results.ratio(a, b, "ms") for a in ones for b in others)

    print(
        f"a Llama's token, eagerly: {results.median('no profiler 0', 'ms'):.4g} ms with no profiler"
    )
    names = [profiler.name for profiler in profilers]
    for name in names[1:]:
        print(f"  {name}: {ratio(name, NO_PROFILER.name):.3f} x")
    for peer in ("Proton", "torch.profiler", "nsys"):
        what = f"eager decoding with stacks, against {peer} without"
        if peer in names:
            bench.at_most(what, ratio("gpuprofile", peer), 1, " x")
        else:
            bench.not_judged(what, f"{peer} is not installed")


def judge_size(bench: Bench, match: turns.Match) -> None:
    """Of whole logs, with the start of the program and all definitions."""
    sizes = []
    for name in ("gpuprofile 0", "no stacks 0"):
        launches = kernel_count(match.report(name))
        sizes.append(sum(log.stat().st_size for log in match.players[name].folder.glob("*.jsonl")))
    print(f"{launches:,} launches: {sizes[0]:,} bytes with stacks, and {sizes[1]:,} without")
    bench.at_most("the log with stacks, against without", sizes[0] / sizes[1], 1.1, " x")
