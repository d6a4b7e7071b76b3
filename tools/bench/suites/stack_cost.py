"""What a Python stack adds to the launch of a tiny PyTorch operator."""

import sys

import turns
from harness import WORKLOADS, Bench
from intervals import judge_mean

PAIRS = 3


def run(bench: Bench) -> None:
    if bench.simulated:
        print("PyTorch needs a real GPU")
        return
    pairs = [
        (bench.ours(f"stacks {n}"), bench.ours(f"none {n}", GPU_PROFILE_TRACE_STACKS="off"))
        for n in range(PAIRS)
    ]
    command = [sys.executable, str(WORKLOADS / "transformer.py"), "--turns"]
    with turns.match(bench, command, [each for pair in pairs for each in pair]) as match:
        added_us = [
            tracing_us(match, stacks.name) - tracing_us(match, none.name)
            for _ in range(8 * bench.rounds)
            for stacks, none in pairs
        ]
    judge_mean(bench, "20 frames deep, stacks add to a launch", added_us, 0.5, "us")


def tracing_us(match: turns.Match, name: str) -> float:
    """What tracing adds to an operator. Within one process, which leaves out its own speed."""
    (times,) = match.play("window tiny 1 20", 1, [name]).runs[name]
    # A step has 200 operators.
    return float(times["median_added_ms"]) * 1000 / 200
