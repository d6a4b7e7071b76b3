"""The fixture `gpu_time`. pytest imports this in every run, and it imports nothing until used."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter

    from ._timing import GpuTimer


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gpuprofile", "GPU time (the fixture gpu_time)")
    group.addoption(
        "--gpu-baseline",
        type=Path,
        metavar="FOLDER",
        help="fail a test whose GPU time has grown since the logs in this folder were saved",
    )
    group.addoption(
        "--gpu-save", action="store_true", help="write those logs, in place of comparing with them"
    )
    group.addoption(
        "--gpu-fail-above", default="5%", metavar="PERCENT", help="the growth that fails (5%%)"
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("--gpu-save") and config.getoption("--gpu-baseline") is None:
        raise pytest.UsageError("--gpu-save needs a folder, as in --gpu-baseline=baselines")


def _baseline_name(test: str, number: int) -> str:
    """Readable, and with a hash so that two tests never share one."""
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", test).strip("-")[-150:]
    digest = hashlib.sha256(test.encode(errors="backslashreplace")).hexdigest()[:8]
    return f"{readable}.{digest}.{number}.jsonl.zst"


@pytest.fixture
def gpu_time(request: pytest.FixtureRequest) -> Iterator[GpuTimer]:
    """`gpu_time(function)` gives one call's `gpu_ns` and `launches`, and fails on a regression."""
    from ._timing import GpuTimer

    option = request.config.getoption
    folder: Path | None = option("--gpu-baseline")

    def baseline_for(number: int) -> Path:
        name = _baseline_name(request.node.nodeid, number)
        return request.config.invocation_params.dir / str(folder) / name

    timer = GpuTimer(
        baseline_for if folder else None, option("--gpu-save"), option("--gpu-fail-above")
    )
    yield timer
    # They reach JUnit's XML, and the summary by way of the test's report.
    for each in timer.measured:
        request.node.user_properties += [("gpu_ns", each.gpu_ns), ("gpu_launches", each.launches)]


def pytest_terminal_summary(terminalreporter: TerminalReporter) -> None:
    rows = []
    # The reports of tearing down are filed under no outcome.
    for report in terminalreporter.stats.get("", []):
        if report.when != "teardown":
            continue
        times = [value for key, value in report.user_properties if key == "gpu_ns"]
        launches = [value for key, value in report.user_properties if key == "gpu_launches"]
        rows += [(report.nodeid, *each) for each in zip(times, launches)]
    if rows:
        terminalreporter.section("GPU time of one call")
    for test, gpu_ns, count in rows:
        terminalreporter.line(f"{gpu_ns / 1000:>12,.1f} us  {count:>8g} launches  {test}")
