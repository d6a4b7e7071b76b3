"""Timing a function on the GPU, and holding it to a baseline. The pytest fixture is built on it."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from . import _recording
from ._native import Error
from ._recording import Run
from ._results import diff

# Only times, whatever the working folder's config and the variables ask for. The log may be
# committed as a baseline, so it holds no arguments and no paths of source files.
_SETTINGS = {
    "GPU_PROFILE_CONFIG": os.devnull,
    "GPU_PROFILE_TRACE_STACKS": "off",
    "GPU_PROFILE_LOG_ARGUMENTS": "false",
}
_MEAN_MISSING_WORK = ("paused", "older_loop", "no_records")
_LEFT_ALONE = ("GPU_PROFILE_CUPTI", "GPU_PROFILE_LOG_EXIT_WAIT")


@dataclass(frozen=True)
class GpuTime:
    """What one call of a function asks of the GPU, as the mean of all rounds."""

    #: The sum of its kernels', copies' and memsets' own times, without the gaps between them.
    gpu_ns: float
    #: Its kernels, those in graphs among them.
    launches: float
    #: The report on all rounds together.
    run: Run = field(repr=False)


def measure(function: Callable[[], object], rounds: int, warm_up: int) -> GpuTime:
    # It takes three for `diff` to see steps, without which more work would pass for a longer run.
    if rounds < 3:
        raise ValueError(f"rounds must be at least 3, and is {rounds}")
    for _ in range(warm_up):
        function()
    ours = (name for name in os.environ if name.startswith("GPU_PROFILE_"))
    unset = {name: "" for name in ours if name not in _LEFT_ALONE}
    with _recording.recording(unset | _SETTINGS) as run:
        for _ in range(rounds):
            with _recording.range("step"):
                function()

    work = [*run.kernels, *run.copies]
    causes = "".join(f"\n{warning['text']}" for warning in run.warnings)
    is_whole = all(
        each["complete"] and not (each["lost"] or each["unfinished"]) for each in run.processes
    )
    has_gaps = any(warning["code"] in _MEAN_MISSING_WORK for warning in run.warnings)
    if has_gaps or not is_whole or any(row["untimed"] for row in work):
        raise Error(f"some of the function's work was not timed.{causes}")
    total_ns = sum(row["total_ns"] or 0 for row in work)
    return GpuTime(total_ns / rounds, sum(row["count"] for row in run.kernels) / rounds, run)


@dataclass
class GpuTimer:
    """The type of the fixture `gpu_time`."""

    #: The file for each measurement of the test, by its number from 1. None: nothing is compared.
    baseline_for: Callable[[int], Path] | None
    saves: bool
    fail_above: str
    measured: list[GpuTime] = field(default_factory=list)

    def __call__(
        self, function: Callable[[], object], *, rounds: int = 20, warm_up: int = 3
    ) -> GpuTime:
        """Calls the function `warm_up` times, and then `rounds` times under the profiler."""
        __tracebackhide__ = True
        result = measure(function, rounds, warm_up)
        self.measured.append(result)
        if self.baseline_for is None:
            return result
        baseline = self.baseline_for(len(self.measured))
        if self.saves:
            baseline.parent.mkdir(parents=True, exist_ok=True)
            result.run.save(baseline)
            return result
        if not baseline.exists():
            raise AssertionError(f"there is no baseline {baseline}. Run pytest with --gpu-save.")
        change = diff(baseline, result.run, fail_above=self.fail_above)
        if change.gate is None or not change.gate["passed"]:
            raise AssertionError(f"slower than {baseline}\n\n{change}")
        return result
