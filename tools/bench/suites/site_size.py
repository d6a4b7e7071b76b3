"""What the site preset writes in an hour of steady training."""

import sys
import time

import turns
from harness import MEGABYTE, WORKLOADS, Bench

INTERVAL_S = 60


def run(bench: Bench) -> None:
    """The log grows by as much in each of the preset's intervals, so one is measured."""
    if bench.simulated:
        print("PyTorch needs a real GPU")
        return
    command = [sys.executable, str(WORKLOADS / "transformer.py"), "--turns"]
    with turns.match(bench, command, [bench.site()]) as match:
        player = match.players["site"]
        log = player.folder / player.profiler.variables["GPU_PROFILE_LOG"]

        def size_after(seconds: float) -> int:
            until = time.monotonic() + seconds
            while time.monotonic() < until:
                match.play("train 8", 1, one_core=False)
            return log.stat().st_size

        before = size_after(6)
        each = size_after(INTERVAL_S) - before
        kernels = match.report("site")["kernels"]
    print(f"{len(kernels)} kernels; {before:,} bytes to begin with, then {each:,} a minute")
    hour = before + each * 3600 / INTERVAL_S
    bench.at_most("an hour of training under site", hour / MEGABYTE, 1, " MB")
