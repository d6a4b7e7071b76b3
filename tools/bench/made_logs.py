"""Writes logs with no GPU, and times commands that read them."""

import json
import os
import random
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from harness import WorkloadError
from results import Figures, Results

KERNELS = 50
EPOCH_NS = 1_798_196_665_000_000_000
COLLECTIVE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"


def launch_line(proc: str, number: int, name: str, start_ns: int, gpu_ns: int) -> str:
    """With every key that the library writes for a plain launch."""
    symbol = name.encode().hex()[-12:]
    return (
        f'{{"type":"kernel","proc":"{proc}","name":"{name}","symbol":"{symbol}",'
        f'"id":{number},"start_ns":{start_ns},'
        f'"gpu_ns":{gpu_ns},"launch_ns":{start_ns - 7000},"cpu_ns":4100,"thread":4242,"device":0,'
        '"context":1,"stream":7,"grid":[4096,1,1],'
        '"block":[256,1,1],"regs":32,"smem_static":0,"smem_dynamic":0,"local_bytes":0,'
        '"occupancy":1,"blocks_per_sm":8}\n'
    )


def lines_of(rank: int, ranks: int, launches: int, pace: float = 1) -> Iterator[str]:
    """Steps of KERNELS kernels with 2% noise. In a job, the last of each step is a collective."""
    proc = f"{rank:08x}"
    noise = random.Random(rank)
    names = [f"kernel_{place}" for place in range(KERNELS)]
    if ranks > 1:
        names[-1] = COLLECTIVE
    process = {"type": "process", "proc": proc, "format": 1, "host": f"n{rank // 8}", "pid": rank}
    job = {"rank": rank, "world_size": ranks, "job": "1", "epoch_ns": EPOCH_NS}
    yield json.dumps(process | job) + "\n"
    group = {"proc": proc, "communicator": "1", "member": rank}
    if ranks > 1:
        yield json.dumps({"type": "communicator", "size": ranks} | group) + "\n"
    start_ns = 10_000
    for number in range(launches):
        place = number % KERNELS
        usual_ns = 5000 + 1000 * place
        gpu_ns = round(usual_ns * pace * noise.gauss(1, 0.02))
        yield launch_line(proc, number, names[place], start_ns, gpu_ns)
        if names[place] == COLLECTIVE:
            call = {"type": "collective", "op": "all_reduce", "bytes": 4096}
            times = {"id": number, "start_ns": start_ns, "gpu_ns": gpu_ns}
            yield json.dumps(call | group | {"seq": number // KERNELS} | times) + "\n"
        start_ns += usual_ns * 5 // 4
    yield json.dumps({"type": "end", "proc": proc, "kernels": launches, "lost": 0}) + "\n"


def write(path: Path, lines: Iterator[str]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(lines)


def timed(command: Sequence[str], output: Path) -> Figures:
    """Its stdout goes to a file: a child's peak memory starts at this process's."""
    began = time.perf_counter()
    with output.open("wb") as file, subprocess.Popen(command, stdout=file) as child:
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise WorkloadError(f"{' '.join(command)} gave {child.returncode}")
    return {
        "wall_s": time.perf_counter() - began,
        "cpu_s": usage.ru_utime + usage.ru_stime,
        "peak_mb": usage.ru_maxrss * 1024 / 1e6,
    }


def race(commands: Mapping[str, Sequence[str]], rounds: int, folder: Path) -> Results:
    """Runs the commands in turn. Each one's last output is left in `folder`, under its name."""
    runs: dict[str, list[Figures]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            runs[name].append(timed(command, folder / name))
    results = Results(runs)
    results.show("seconds", "wall_s")
    results.show("CPU seconds", "cpu_s")
    results.show("peak memory, MB", "peak_mb")
    print(f"load average: {os.getloadavg()[0]:.1f}")
    return results
