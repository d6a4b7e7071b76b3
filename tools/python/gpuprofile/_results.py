"""What `gpuprofile report` and `gpuprofile diff` print, as objects."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

from ._native import output_of
from ._rows import Copy, Finding, Kernel, Row

if TYPE_CHECKING:
    import pandas

PathLike = Union[str, "os.PathLike[str]"]

# The lists that only one view works out.
_VIEW_WITH = {"ranges": "range", "operators": "operator", "source_lines": "source"}


class _Result:
    """Its attributes are the keys of a command's JSON, and `str` gives the command's text."""

    def __init__(self, command: Sequence[str], logs: Sequence[PathLike]) -> None:
        self._command = list(command)
        # The text is asked for later, when the working folder may be another.
        self._logs = [os.path.abspath(log) for log in logs]
        self._variables: dict[str, str] = {}

    def _output(self, *options: str) -> str:
        return output_of([*self._command, *options, *self._logs], self._variables)

    @cached_property
    def _json(self) -> Row:
        figures: Row = json.loads(self._output("--json"))
        return figures

    @cached_property
    def _text(self) -> str:
        return self._output().rstrip()

    def to_dict(self) -> Row:
        """The whole JSON."""
        return self._json

    def _value_of(self, key: str) -> Any:
        if key not in self._json:
            raise AttributeError(f"there is no {key!r}; there are {', '.join(self._json)}")
        return self._json[key]

    def __getattr__(self, key: str) -> Any:
        # Notebooks, `copy` and `pickle` try many such names.
        if key.startswith("_"):
            raise AttributeError(key)
        return self._value_of(key)

    def __getstate__(self) -> Row:
        """A copy, as one that a worker sends back, may outlive the logs."""
        return {**vars(self), "_json": self._json, "_text": self._text}

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._json})

    def __repr__(self) -> str:
        return self._text


class Report(_Result):
    """Where the GPU's time went. Times are in nanoseconds, and what was not measured is None."""

    busy_ns: int | None
    span_ns: int | None
    simulated: bool
    findings: list[Finding]
    kernels: list[Kernel]
    copies: list[Copy]
    graphs: list[Row]
    lines: list[Row]
    ranges: list[Row]
    operators: list[Row]
    idle: list[Row]
    steps: list[Row]
    processes: list[Row]
    warnings: list[Row]

    def _value_of(self, key: str) -> Any:
        if key in _VIEW_WITH and key not in self._json:
            self._json[key] = self.by(_VIEW_WITH[key]).to_dict()[key]
        return super()._value_of(key)

    def by(self, view: str) -> Report:
        """The same logs, as `report --by VIEW` shows them: by "line" or "range", for example."""
        return _View(self, view)

    def to_pandas(self, rows: str = "kernels") -> pandas.DataFrame:
        """One of the lists as a table, in which each counter is a column."""
        import pandas

        def flat(row: Row) -> Row:
            counters = {name: each["value"] for name, each in row.get("counters", {}).items()}
            return {key: value for key, value in row.items() if key != "counters"} | counters

        if not isinstance(listed := self._value_of(rows), list):
            raise ValueError(f"{rows!r} is one value, and not a list of rows")
        return pandas.DataFrame([flat(row) for row in listed])

    def to_html(self) -> str:
        """The page with the timeline, as one document that needs no network."""
        return self._output("--html", "-")

    def _repr_html_(self) -> str | None:
        from ._notebook import framed

        # With no work to show, the few lines of text say it all.
        return framed(self.to_html()) if self.kernels or self.copies or self.graphs else None


class _View(Report):
    def __init__(self, whole: Report, view: str) -> None:
        options = [word for word in whole._command if not word.startswith("--by=")]
        super().__init__([*options, f"--by={view}"], whole._logs)
        # Its logs may be deleted along with it.
        self._whole = whole
        self._variables = whole._variables
        self.to_dict()

    def _repr_html_(self) -> None:
        """The page is the same for every view, so a notebook shows the text."""


class Diff(_Result):
    """What changed from one run to another."""

    change: float | None
    noise: float | None
    gate: Row | None
    changes: list[Row]
    warnings: list[Row]


def report(*logs: PathLike, steps: str | None = None, top: int | None = None) -> Report:
    """Reads logs, or folders of them. With none, those in the working folder.

    `steps`, such as "100:110", keeps only those. `top` is the number of rows in the text.
    """
    result = Report(["report", *_options(steps=steps, top=top)], logs or ["."])
    result.to_dict()
    return result


def diff(old: Report | PathLike, new: Report | PathLike, *, fail_above: str | None = None) -> Diff:
    """Compares two runs. With a limit such as "5%", `gate["passed"]` is the verdict."""
    logs = [_only_log_of(run) if isinstance(run, Report) else run for run in (old, new)]
    result = Diff(["diff", *_options(fail_above=fail_above)], logs)
    # Both are read now, since a Run takes its log with it.
    result.to_dict()
    repr(result)
    return result


def _only_log_of(run: Report) -> Path:
    run.to_dict()
    if len(run._logs) > 1 or any(word.startswith("--steps=") for word in run._command):
        raise ValueError("diff compares whole runs, each of which is one log or one folder")
    return Path(run._logs[0])


def _options(**given: object) -> list[str]:
    return [
        f"--{name.replace('_', '-')}={value}" for name, value in given.items() if value is not None
    ]
