"""Writes traces as torch.profiler does. Times are in microseconds."""

import json
from pathlib import Path

from command import saved

RECORDED = Path(__file__).parents[1] / "corpus/recorded/other_profilers"
PID = 40
AUTOGRAD = 41


def event(category, name, start, length, thread=PID, **args):
    args = {key.replace("_", " "): value for key, value in args.items()}
    times = {"ts": start, "dur": length}
    return {
        "ph": "X",
        "cat": category,
        "name": name,
        "pid": PID,
        "tid": thread,
        **times,
        "args": args,
    }


def operator(name, start, length, **more):
    return event("cpu_op", name, start, length, **more)


def function(name, start, length, **more):
    return event("python_function", name, start, length, **more)


def work(name, start, length=5, category="kernel", **args):
    return event(category, name, start, length, 7, device=0, stream=7, **args) | {"pid": 0}


def launch(name, at, length=5, thread=PID, call="cudaLaunchKernel", **args):
    """The call and its work, which starts 3 µs later."""
    correlation = int(at) + 1
    return [
        event("cuda_runtime", call, at, 2, thread, correlation=correlation),
        work(name, at + 3, length, correlation=correlation, **args),
    ]


def trace_text(*events, indent=1, **members):
    flat = [each for group in events for each in (group if isinstance(group, list) else [group])]
    return json.dumps({"schemaVersion": 1, "traceEvents": flat, **members}, indent=indent)


def trace(*events, name="trace.json", **members):
    return saved(trace_text(*events, **members).encode(), name)
