"""What noting its identity adds to a call to NCCL, on the calling thread."""

from harness import Bench, Profiler
from intervals import interval_text, judge_mean

BURSTS = 100


def run(bench: Bench) -> None:
    steps = ["init=1,4,0", "AllReduce=1,1024", f"time={bench.size(BURSTS)}"]
    command = [bench.program("like_nccl"), *steps]
    profilers = [bench.ours(), bench.site()]
    results = bench.compare(command, [Profiler("no profiler"), *profilers])
    bare_ns = results.values("no profiler", "call_ns")
    print("NVTX's range and the plugin's events, without NCCL's own work or the launch")
    print("no profiler:", interval_text([ns / 1000 for ns in bare_ns], "us"))
    for profiler in profilers:
        pairs = zip(results.values(profiler.name, "call_ns"), bare_ns, strict=True)
        added_us = [(ours - bare) / 1000 for ours, bare in pairs]
        judge_mean(bench, f"{profiler.name}: identity adds to a collective", added_us, 1, "us")
