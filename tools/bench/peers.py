"""The other profilers. One that is not installed is left out, and its targets are not judged."""

import importlib.util
import shutil
from pathlib import Path

from harness import Profiler


def nsys() -> list[Profiler]:
    """CUDA tracing alone, its cheapest setting. By default it takes a graph as a whole."""
    bundled = sorted(Path("/opt/nvidia/nsight-compute").glob("*/host/target-linux-x64/nsys"))
    found = shutil.which("nsys") or (str(bundled[-1]) if bundled else None)
    if found is None:
        return []
    options = ["--trace=cuda", "--sample=none", "--cpuctxsw=none"]
    return [Profiler("nsys", wrapper=[found, "profile", *options])]


def in_pytorch() -> list[Profiler]:
    """Those that the workload starts by itself."""
    modules = {"torch.profiler": "torch", "Proton": "triton"}
    return [
        Profiler(name, {"BENCH_PEER": name})
        for name, module in modules.items()
        if importlib.util.find_spec(module) is not None
    ]
