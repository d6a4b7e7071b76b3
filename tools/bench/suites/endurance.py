"""Tens of millions of records, with none lost, memory flat, and a prompt exit."""

from harness import MEGABYTE, NO_PROFILER, Bench, Profiler
from results import Figures

# What the allocator and the queues may wander by. A leak of 2 bytes a launch would exceed it.
FLAT_MB = 8
LONGEST_EXIT_MS = 50


def run(bench: Bench) -> None:
    endure(bench, "empty", 5_000_000, bench.ours(GPU_PROFILE_LOG="log.jsonl.zst"))
    # A line for each, and more than the queues hold, so that the writer has to keep up.
    for log in ("log.jsonl", "log.jsonl.zst"):
        profiler = bench.ours(GPU_PROFILE_LOG=log, GPU_PROFILE_LOG_MAX_SIZE="8GiB")
        endure(bench, "graph", 5_000_000, profiler)
    endure_longest(bench)


def endure_longest(bench: Bench) -> None:
    bare_ms = bare_exit_ms(bench)
    # The log passes this size early, and goes on in summaries.
    profiler = bench.ours(GPU_PROFILE_LOG_MAX_SIZE="512MiB")
    ours_ms = endure(bench, "graph", 50_000_000, profiler)["exit_ms"]
    print(f"exit: {ours_ms:.1f} ms, and {bare_ms:.1f} ms with no profiler")
    bench.at_most("added to the exit", ours_ms - bare_ms, LONGEST_EXIT_MS, " ms")


def endure(bench: Bench, mode: str, count: int, profiler: Profiler) -> Figures:
    figures = bench.measure([bench.program("storm"), mode, str(bench.size(count))], profiler)
    what = f"{mode}, to {profiler.variables.get('GPU_PROFILE_LOG', 'summaries')}"
    print(f"{what}: {figures['kernels']:,} kernels, none lost; {figures['us_per_kernel']} us each")
    for memory in ("host", "gpu"):
        megabytes = [value / MEGABYTE for value in figures[f"{memory}_bytes"]]
        readings = zip(figures["at_percent"], megabytes, strict=True)
        print(f"{memory} memory: " + ", ".join(f"{mb:.1f} MB at {at}%" for at, mb in readings))
        bench.at_most(f"growth of {memory} memory", megabytes[-1] - megabytes[0], FLAT_MB, " MB")
    return figures


def bare_exit_ms(bench: Bench) -> float:
    """With no profiler, an exit takes no longer after a long run than after a short one."""
    command = [bench.program("storm"), "graph", str(bench.size(100_000))]
    return bench.compare(command, [NO_PROFILER]).median(NO_PROFILER.name, "exit_ms")
