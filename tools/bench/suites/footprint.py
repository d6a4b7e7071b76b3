"""What it costs to be there at all: start, exit, memory, and preloaded but off."""

import os
import statistics
import time

from harness import MEGABYTE, Bench
from results import Results


def run(bench: Bench) -> None:
    preloaded_but_off(bench)
    start_and_exit(bench)
    host_memory(bench, "empty", 500_000)
    host_memory(bench, "graph", 5_000_000)
    # Between the first reading and the last, as any run that is long enough does.
    host_memory(bench, "graph", 5_000_000, max_size="512MiB")


def preloaded_but_off(bench: Bench) -> None:
    def start_us(variables: dict[str, str]) -> float:
        began = time.perf_counter()
        os.waitpid(os.posix_spawn("/bin/true", ["true"], variables), 0)
        return (time.perf_counter() - began) * 1e6

    off = dict(bench.off().variables)
    plain, preloaded = zip(*((start_us({}), start_us(off)) for _ in range(500)), strict=True)
    plain_us, preloaded_us = statistics.median(plain), statistics.median(preloaded)
    print(f"/bin/true: {plain_us:.0f} us, and {preloaded_us:.0f} us with the library preloaded")
    bench.at_most("preloaded but off, against /bin/true", preloaded_us / plain_us, 1.25, " x")


def start_and_exit(bench: Bench) -> None:
    results = bench.compare([bench.program("storm"), "empty", "100"], [bench.floor(), bench.ours()])
    results.derive("start_ms", lambda run: run["wall_s"] * 1000 - run["exit_ms"])
    for part in ("start", "exit"):
        results.show(f"{part} of a short program, ms", f"{part}_ms")
        bench.at_most(f"{part} above the floor", above_floor(results, f"{part}_ms"), 50, " ms")


def host_memory(bench: Bench, mode: str, count: int, max_size: str | None = None) -> None:
    variables = {"GPU_PROFILE_LOG_MAX_SIZE": max_size} if max_size else {}
    command = [bench.program("storm"), mode, str(bench.size(count))]
    no_health = bench.ours("health off", GPU_PROFILE_TRACE_HEALTH="off", **variables)
    results = bench.compare(command, [bench.floor(), bench.ours(**variables), no_health])
    results.derive("a tenth of the run", lambda run: run["host_bytes"][0] / MEGABYTE)
    results.derive("the whole run", lambda run: run["host_bytes"][-1] / MEGABYTE)
    what = f"{mode}, on past max_size" if max_size else mode
    results.show(f"{what}: memory after the whole run, MB", "the whole run")
    early, late = (above_floor(results, part) for part in ("a tenth of the run", "the whole run"))
    bench.at_most("memory above the floor", max(early, late), 40, " MB")


def above_floor(results: Results, key: str) -> float:
    return results.median("gpuprofile", key) - results.median("floor", key)
