"""Profiling a block of code, and naming a stretch of it."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, _GeneratorContextManager, contextmanager
from pathlib import Path

from . import _native
from ._cells import copy_cells
from ._native import Error
from ._results import PathLike, Report

# Names the library that NVTX ranges go to. `gpuprofile run` sets it, and so does a profile.
_NVTX = "NVTX_INJECTION64_PATH"


class Run(Report):
    """The report on a block, once that has ended. Its log lasts as long as this object."""

    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="gpuprofile-")).absolute()
        weakref.finalize(self, _remove, self._folder, os.getpid())
        self._log = self._folder / "run.jsonl.zst"
        self._has_ended = False
        super().__init__(["report"], [self._log])

    def save(self, path: PathLike) -> None:
        """Keeps the log, for the command to read. The name must end in .zst."""
        self._require_end()
        if Path(path).suffix != ".zst":
            raise ValueError(f"the log is compressed, so name it like run.jsonl.zst, not {path}")
        shutil.copy(self._log, path)

    def _require_end(self) -> None:
        if not self._has_ended:
            raise Error("the profile is still running. Read it after the `with` block.")

    def _output(self, *options: str) -> str:
        self._require_end()
        return super()._output(*options)

    def by(self, view: str) -> Report:
        self._require_end()
        return super().by(view)

    def __repr__(self) -> str:
        return super().__repr__() if self._has_ended else "<gpuprofile.Run, still running>"


def _remove(folder: Path, owner: int) -> None:
    # A forked child runs its parent's finalizers too.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def profile(
    *, metrics: Iterable[str] | str = (), config: PathLike | None = None
) -> AbstractContextManager[Run]:
    """Profiles what all threads launch within a `with` block, and waits for it at the end.

    `metrics` names hardware counters. `config` is a config file, or a preset such as "memory".
    Raises Error if profiling cannot start.
    """
    variables = {}
    if names := metrics if isinstance(metrics, str) else ",".join(metrics):
        variables["GPU_PROFILE_COUNTERS_METRICS"] = names
    if config is not None:
        variables["GPU_PROFILE_CONFIG"] = os.fspath(config)
    return recording(variables)


@contextmanager
def recording(variables: dict[str, str]) -> Iterator[Run]:
    """`variables` are the library's settings for this profile. They stay out of the environment."""
    run = Run()
    _native.attach(
        {
            **variables,
            "GPU_PROFILE_LOG_PATH": str(run._log).replace("%", "%%"),
            "GPU_PROFILE_LOG_INDEX": str(run._folder / "index"),
            "GPU_PROFILE_LOG_CSV": "false",
            "GPU_PROFILE_LOG_QUIET": "true",
            # A block, unlike a program, often ends with much work still queued.
            "GPU_PROFILE_LOG_EXIT_WAIT": os.environ.get("GPU_PROFILE_LOG_EXIT_WAIT", "30s"),
        }
    )
    nvtx_before = os.environ.get(_NVTX)
    try:
        os.environ[_NVTX] = _native.LIBRARY
        yield run
    finally:
        # First, since a Ctrl-C during the wait is raised as soon as that is over.
        run._has_ended = True
        if nvtx_before is None:
            os.environ.pop(_NVTX, None)
        else:
            os.environ[_NVTX] = nvtx_before
        _native.detach()
        if "IPython" in sys.modules:
            run._variables["GPU_PROFILE_SOURCES"] = str(copy_cells(run._folder / "cells"))


def range(name: str) -> _GeneratorContextManager[None]:
    """Names a stretch of this thread's work, in a `with` statement or as a decorator.

    It counts in `profile()` and under `gpuprofile run`, and otherwise does nothing.
    """
    if not isinstance(name, str):
        raise TypeError(f"a range's name is a str, and not {type(name).__name__}")
    return _range(name)


@contextmanager
def _range(name: str) -> Iterator[None]:
    path = os.environ.get(_NVTX, "")
    if not path.endswith("/libgpuprofile.so") or (library := _native.ranges_in(path)) is None:
        yield
        return
    started = library.gpuprofile_start_range(name.replace("\0", "\\0").encode(errors="replace"))
    try:
        yield
    finally:
        library.gpuprofile_end_range(started)
