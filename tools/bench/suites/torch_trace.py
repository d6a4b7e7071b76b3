"""report on 1 GB traces of torch.profiler. Needs no GPU, and 1.5 GB in TMPDIR."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, WorkloadError
from made_logs import race, write

OPERATORS = 200
# Between the starts of two operators, in microseconds.
PACE = 40
STEP = (OPERATORS + 25) * PACE
FRAMES = 8


def event(category: str, name: str, start: float, length: float, args: str, pid: int = 9) -> str:
    return (
        f'  {{\n    "ph": "X", "cat": "{category}", "name": "{name}", "pid": {pid}, "tid": {pid},\n'
        f'    "ts": {start:.3f}, "dur": {length:.3f},\n'
        f'    "args": {{\n      {args}\n    }}\n  }},\n'
    )


def operators_in(steps: int) -> Iterator[tuple[int, int, float]]:
    """Each one's number, its place in its step, and its start."""
    for number, (step, place) in enumerate(itertools.product(range(steps), range(OPERATORS)), 1):
        yield number, place, 1e12 + step * STEP + place * PACE


def gpu_us(place: int) -> int:
    return 5 + place % 30


def events_of(steps: int, with_stack: bool) -> Iterator[str]:
    """In PyTorch's order: all operators, all Python functions, and then all of CUDA's events."""
    for number, place, start in operators_in(steps):
        if place == 0:
            yield event("user_annotation", f"ProfilerStep#{number // OPERATORS}", start, STEP, "")
        # Each step has shapes of its own, as when the batches differ in length.
        args = (
            f'"External id": {number}, "Sequence number": {number}, "Fwd thread id": 0, '
            f'"Input Dims": [[{number // OPERATORS}, 1024], [1024, {place % 4}]]'
        )
        yield event("cpu_op", f"aten::op_{place % 20}", start + 10, 20, args)
    for number, place, start in operators_in(steps if with_stack else 0):
        for depth in range(FRAMES):
            name = f"model/layer_{place % 50}.py({depth + 1}): forward"
            args = f'"Python id": {number * FRAMES + depth}'
            yield event("python_function", name, start + depth, PACE - 2 * depth, args)
    for number, place, start in operators_in(steps):
        args = f'"External id": {number}, "correlation": {number}'
        yield event("cuda_runtime", "cudaLaunchKernel", start + 15, 5, args)
        args += ', "device": 0, "stream": 7, "grid": [4096, 1, 1], "block": [256, 1, 1]'
        name = f"void kernel_{place % 50}<float>(float*)"
        yield event("kernel", name, start + 22, gpu_us(place), args, pid=0)


def write_trace(path: Path, size: int, with_stack: bool) -> int:
    """Of at least that many bytes. Returns its number of steps."""
    steps = size // sum(map(len, events_of(1, with_stack))) + 1
    start = '{"schemaVersion": 1, "deviceProperties": [],\n"traceEvents": [\n'
    write(path, itertools.chain([start], events_of(steps, with_stack), ['{"ph": "i"}]}\n']))
    return steps


def check_totals(report: Path, steps: int, with_stack: bool) -> None:
    result = json.loads(report.read_text())
    expected_ns = 1000 * steps * sum(map(gpu_us, range(OPERATORS)))
    rows = result["lines"] if with_stack else result["operators"]
    totals = sum(row["total_ns"] for row in result["kernels"]), sum(row["gpu_ns"] for row in rows)
    if totals != (expected_ns, expected_ns):
        raise WorkloadError(f"the totals are {totals}, and not {expected_ns}")


def run(bench: Bench) -> None:
    for name, with_stack, view in (("with stacks", True, "line"), ("without", False, "operator")):
        with bench.folder() as folder:
            trace = folder / "trace.json"
            steps = write_trace(trace, bench.size(1_000_000_000), with_stack)
            print(f"{name}: {trace.stat().st_size / 1e6:,.0f} MB, {steps * OPERATORS:,} kernels")
            commands = {
                "report": [bench.tool, "report", "--json", "--by", view, str(trace)],
                "page": [bench.tool, "report", "--html", str(folder / "page.html"), str(trace)],
            }
            results = race(commands, bench.rounds, folder)
            check_totals(folder / "report", steps, with_stack)
        for command in commands:
            peak_mb = max(results.values(command, "peak_mb"))
            bench.at_most(f"memory for the {command}, {name}", peak_mb, 200, " MB")
