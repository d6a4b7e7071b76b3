"""What the site preset writes in an hour of steady training."""

import sys
import time

import turns
from harness import MEGABYTE, WORKLOADS, Bench

INTERVAL_S = 60
# Totals by stack are written 4, 12, 36, 108 and 324 s after the first launch, and then every 600 s.
WARM_UP_S = 6
STACK_TOTALS_MEASURED = 2
STACK_TOTALS_IN_AN_HOUR = 10


def run(bench: Bench) -> None:
    """All else grows by as much in each of the preset's intervals, so one is measured. A copy that
    takes no stacks tells the two apart."""
    if bench.simulated:
        print("PyTorch needs a real GPU")
        return
    command = [sys.executable, str(WORKLOADS / "transformer.py"), "--turns"]
    copies = [bench.site(), bench.site("no stacks", GPU_PROFILE_TRACE_STACKS="off")]
    with turns.match(bench, command, copies) as match:
        logs = [
            player.folder / player.profiler.variables["GPU_PROFILE_LOG"]
            for player in match.players.values()
        ]

        def sizes_after(seconds: float) -> list[int]:
            until = time.monotonic() + seconds
            while time.monotonic() < until:
                match.play("train 8", 1, one_core=False)
            return [log.stat().st_size for log in logs]

        before = sizes_after(WARM_UP_S)
        whole, plain = (
            end - start for end, start in zip(sizes_after(INTERVAL_S), before, strict=True)
        )
        kernels = match.report("site")["kernels"]
    stacks = max(whole - plain, 0) // STACK_TOTALS_MEASURED
    print(
        f"{len(kernels)} kernels; {before[0]:,} bytes to begin with, then {plain:,} a minute, "
        f"and {stacks:,} for each set of totals by stack"
    )
    hour = before[0] + plain * 3600 / INTERVAL_S + stacks * STACK_TOTALS_IN_AN_HOUR
    bench.at_most("an hour of training under site", hour / MEGABYTE, 1, " MB")
