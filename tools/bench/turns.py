"""Runs one copy of a workload under each profiler, and lets them take turns on the GPU.

Short turns of processes that are already warm show differences of a few tenths of a percent, which
whole runs bury in noise. A copy is stopped between its turns, so that its background threads cost
only itself. Requests and answers travel by two named pipes in its folder, since some profilers keep
the standard streams for themselves.
"""

import json
import os
import select
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from harness import TIMEOUT_S, Bench, Profiler, WorkloadError, check_whole, kernel_count, rotated
from results import Figures, Results

# All of a copy's timers have run out when it is continued, and that work is no part of its turn.
WAKING_S = 0.01


class Player:
    """One copy of the workload."""

    def __init__(self, command: Sequence[str], profiler: Profiler, folder: Path) -> None:
        self.profiler = profiler
        self.folder = folder
        self.pid: int | None = None
        self.requests, self.answers = (self.pipe(name) for name in ("requests", "answers"))
        with (folder / "output").open("w") as output:
            self.process = subprocess.Popen(
                [*profiler.wrapper, *command],
                cwd=folder,
                env={**os.environ, **profiler.variables},
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def pipe(self, name: str) -> int:
        os.mkfifo(self.folder / name)
        return os.open(self.folder / name, os.O_RDWR)

    def failure(self) -> WorkloadError:
        output = (self.folder / "output").read_text(errors="replace")
        return WorkloadError(f"the workload failed under {self.profiler.name}: {output[-600:]}")

    def answer(self) -> Figures:
        deadline = time.monotonic() + TIMEOUT_S
        while not select.select([self.answers], [], [], 0.5)[0]:
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise self.failure()
        figures: Figures = json.loads(os.read(self.answers, select.PIPE_BUF))
        return figures

    def send(self, number: signal.Signals) -> None:
        if self.pid is not None:
            os.kill(self.pid, number)

    def wait_until_ready(self) -> None:
        self.pid = self.answer()["pid"]
        self.send(signal.SIGSTOP)

    def take_turn(self, request: str, cores: set[int]) -> Figures:
        if self.pid is not None:
            os.sched_setaffinity(self.pid, cores)
        self.send(signal.SIGCONT)
        time.sleep(WAKING_S)
        os.write(self.requests, f"{request}\n".encode())
        figures = self.answer()
        self.send(signal.SIGSTOP)
        return figures

    def finish(self) -> None:
        self.send(signal.SIGCONT)
        os.write(self.requests, b"end\n")
        self.pid = None
        if self.process.wait(TIMEOUT_S) != 0:
            raise self.failure()

    def close(self) -> None:
        """Other profilers end here: how long they take to save is not what is measured."""
        with suppress(ProcessLookupError):
            self.send(signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self.requests)
        os.close(self.answers)


class Match:
    """The copies of one workload."""

    def __init__(self, bench: Bench, players: Sequence[Player]) -> None:
        self.bench = bench
        self.players = {player.profiler.name: player for player in players}

    def play(
        self, request: str, turns: int, only: Sequence[str] | None = None, *, one_core: bool = True
    ) -> Results:
        """The cores of a shared machine differ in speed, so all main threads use the same one."""
        cores = os.sched_getaffinity(0)
        names = [name for name in self.players if only is None or name in only]
        runs: dict[str, list[Figures]] = {name: [] for name in names}
        for turn in range(turns):
            chosen = {sorted(cores)[-1 - turn % len(cores)]} if one_core else cores
            for name in rotated(names, turn):
                runs[name].append(self.players[name].take_turn(request, chosen))
        return Results(runs)

    def report(self, name: str, kernels: int | None = None) -> Figures:
        """Ends this copy of ours, and checks its log."""
        player = self.players[name]
        player.finish()
        report = self.bench.report(player.folder)
        check_whole(report, kernels)
        return report

    def check_against_floor(self, ours: Sequence[Profiler]) -> None:
        """Ends these copies, which must have had the same turns as the floor."""
        floor = self.players["floor"]
        floor.finish()
        kernels = int((floor.folder / "kernels").read_text())
        for profiler in ours:
            if profiler.samples:
                logged = kernel_count(self.report(profiler.name))
                self.bench.all_counted(profiler.name, logged, kernels)
            else:
                self.report(profiler.name, kernels)


@contextmanager
def match(bench: Bench, command: Sequence[str], profilers: Sequence[Profiler]) -> Iterator[Match]:
    with ExitStack() as stack:
        players = []
        for profiler in profilers:
            players.append(Player(command, profiler, stack.enter_context(bench.folder())))
            stack.callback(players[-1].close)
        for player in players:
            player.wait_until_ready()
        yield Match(bench, players)
