"""Runs workloads under profilers in interleaved rounds, and prints verdicts."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from results import Figures, Results

T = TypeVar("T")
TIMEOUT_S = 300
MEGABYTE = 1e6
# A full trace against the floor. Runs differ by a few percent, so this only catches a regression.
FLOOR_GUARD = 1.10
WORKLOADS = Path(__file__).resolve().parent / "workloads"


class WorkloadError(Exception):
    """A workload failed, or a log did not hold every kernel: its figures mean nothing."""


@dataclass(frozen=True)
class Profiler:
    """One way to run a workload."""

    name: str
    variables: Mapping[str, str] = field(default_factory=dict)
    wrapper: Sequence[str] = ()

    @property
    def is_ours(self) -> bool:
        return "GPU_PROFILE" in self.variables

    @property
    def samples(self) -> bool:
        return self.variables.get("GPU_PROFILE_CONFIG") == "site"


NO_PROFILER = Profiler("no profiler")


@dataclass
class Bench:
    prefix: Path
    scratch: Path
    rounds: int
    simulated: bool
    missed: int = 0

    @property
    def tool(self) -> str:
        return str(self.prefix / "bin/gpuprofile")

    def program(self, name: str) -> str:
        installed = self.prefix / "gpu-suite/programs"
        built = self.prefix / "tests/programs" / ("fake" if self.simulated else "real")
        return str((installed if installed.is_dir() else built) / name)

    def size(self, count: int) -> int:
        """How much work to ask for. The simulated GPU only shows that the benchmark runs."""
        return max(count // 100, 1) if self.simulated else count

    def hardware(self) -> str:
        if self.simulated:
            return "SIMULATED GPU: these figures say nothing about a real one."
        machine = f"{os.cpu_count()} CPU cores; {self.rounds} rounds"
        if not shutil.which("nvidia-smi"):
            return f"No GPU; {machine}"
        query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
        gpu = subprocess.run(query, capture_output=True, text=True, check=True).stdout.strip()
        return f"{gpu}; {machine}"

    def floor(self) -> Profiler:
        library = self.prefix / "tools/bench/libfloor.so"
        return Profiler("floor", {"CUDA_INJECTION64_PATH": str(library)})

    def ours(self, name: str = "gpuprofile", **variables: str) -> Profiler:
        library = str(self.prefix / "lib/libgpuprofile.so")
        return Profiler(name, {"LD_PRELOAD": library, "GPU_PROFILE": "1", **variables})

    def off(self) -> Profiler:
        return Profiler("preloaded but off", {"LD_PRELOAD": self.ours().variables["LD_PRELOAD"]})

    def launches_only(self) -> Profiler:
        """Without the sources that explain idle time."""
        off = {f"GPU_PROFILE_TRACE_{key}": "off" for key in ("CALLS", "STACKS", "HEALTH")}
        return self.ours("launches only", **off)

    def site(self, name: str = "site", **variables: str) -> Profiler:
        return self.ours(
            name, GPU_PROFILE_CONFIG="site", GPU_PROFILE_LOG="log.jsonl.zst", **variables
        )

    def injected_site(self) -> Profiler:
        variables = dict(self.site().variables)
        variables["CUDA_INJECTION64_PATH"] = variables.pop("LD_PRELOAD")
        return Profiler("site, not preloaded", variables)

    def compare(self, command: Sequence[str], profilers: Sequence[Profiler]) -> Results:
        runs: dict[str, list[Figures]] = {profiler.name: [] for profiler in profilers}
        for turn in range(self.rounds):
            for profiler in rotated(profilers, turn):
                runs[profiler.name].append(self.measure(command, profiler))
        return Results(runs)

    def measure(self, command: Sequence[str], profiler: Profiler) -> Figures:
        """The JSON on the workload's last such line, with `wall_s` and, for us, `report`."""
        with self.folder() as folder:
            began = time.perf_counter()
            output = self.execute([*profiler.wrapper, *command], folder, profiler.variables)
            wall_s, ended_at_s = time.perf_counter() - began, time.monotonic()
            lines = [line for line in output.splitlines() if line.startswith("{")]
            figures: Figures = {**json.loads(lines[-1]), "wall_s": wall_s}
            if "returns_at_s" in figures:
                # From the return of `main` until the process is gone.
                figures["exit_ms"] = (ended_at_s - figures["returns_at_s"]) * 1000
            if profiler.is_ours:
                figures["report"] = self.report(folder)
                check_whole(figures["report"], figures.get("kernels"))
            return figures

    def report(self, folder: Path) -> Figures:
        logs = [log.name for log in folder.glob("*.jsonl*")]
        report: Figures = json.loads(self.execute([self.tool, "report", "--json", *logs], folder))
        return report

    @contextmanager
    def folder(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.scratch) as name:
            yield Path(name)

    def execute(
        self, command: Sequence[str], folder: Path, variables: Mapping[str, str] | None = None
    ) -> str:
        environment = {**os.environ, **(variables or {})}
        done = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_S,
            check=False,
        )
        if done.returncode != 0:
            raise WorkloadError(f"{' '.join(command)} gave {done.returncode}: {done.stderr[-600:]}")
        return done.stdout

    def target(self, what: str, *, met: bool, measured: str) -> None:
        """For a time or a size, which the simulated GPU cannot judge."""
        if self.simulated:
            print(f"  [simulated] {what}: {measured}", flush=True)
        else:
            self.verdict(what, met=met, measured=measured)

    def verdict(self, what: str, *, met: bool, measured: str) -> None:
        self.missed += not met
        print(f"  [{'met' if met else 'MISSED'}] {what}: {measured}", flush=True)

    def against_peer(self, results: Results, key: str, what: str, pair: tuple[str, str]) -> None:
        """Ours, the first of the pair, must cost no more than the peer."""
        what = f"{what}, {pair[0]} against {pair[1]}"
        if pair[1] in results.runs:
            self.at_most(what, results.ratio(*pair, key), 1, " x")
        else:
            self.not_judged(what, f"{pair[1]} is not installed")

    def not_judged(self, what: str, why: str) -> None:
        """It has not been met, so the status says so."""
        self.missed += not self.simulated
        print(f"  [not judged] {what}: {why}", flush=True)

    def all_counted(self, what: str, logged: int, launched: int) -> None:
        measured = f"{logged:,} of {launched:,}"
        self.verdict(f"{what} counts every launch", met=logged == launched, measured=measured)

    def at_most(self, what: str, value: float, limit: float, unit: str = "") -> None:
        self.target(
            f"{what}, at most {limit:.4g}{unit}", met=value <= limit, measured=f"{value:.4g}{unit}"
        )

    def no_slower(
        self, results: Results, key: str, what: str, pair: tuple[str, str], limit: float
    ) -> None:
        """The first of the pair costs at most `limit` times the second, or is within its spread."""
        ratio, spread = results.ratio(*pair, key), results.spread(pair[1], key)
        self.target(
            f"{what}, at most {limit} x or within the spread",
            met=ratio <= max(limit, 1 + spread),
            measured=f"{ratio:.4g} x, with a spread of {spread:.1%}",
        )


def rotated(players: Sequence[T], turn: int) -> list[T]:
    """Each time round starts with another, so that drift falls on all of them alike."""
    first = turn % len(players)
    return [*players[first:], *players[:first]]


def kernel_count(report: Figures) -> int:
    return sum(kernel["count"] for kernel in report["kernels"])


def check_whole(report: Figures, kernels: int | None) -> None:
    """A cheap profile that is missing launches would win nothing."""
    logged = kernel_count(report)
    if kernels not in (None, logged) or logged == 0:
        raise WorkloadError(f"the log holds {logged} of {kernels} kernels")
    if any(not process["complete"] or process.get("lost") for process in report["processes"]):
        raise WorkloadError(f"the log is not whole: {report['processes']}")
