"""The types of the rows that are used most. docs/report-json.md says what each key holds."""

from __future__ import annotations

from typing import Any, TypedDict

Row = dict[str, Any]


class Work(TypedDict):
    count: int
    untimed: int
    estimated: int
    total_ns: int | None
    error_ns: int | None
    mean_ns: int | None
    min_ns: int | None
    max_ns: int | None
    p50_ns: int | None
    p99_ns: int | None


class Counter(TypedDict):
    value: float | None
    unit: str
    combine: str
    launches: int


class Kernel(Work):
    name: str
    base_name: str
    signature: str | None
    symbol: str | None
    grid: list[int] | None
    block: list[int] | None
    shape_varies: bool
    disturbed: int
    launched_at: list[Row]
    counters: dict[str, Counter]


class Copy(Work):
    name: str
    bytes: int | None
    bytes_per_second: float | None


class _EveryFinding(TypedDict):
    code: str
    text: str
    at_stake_ns: int | None


class Finding(_EveryFinding, total=False):
    kernel: str | None
    rank: int | None
    ranks: list[int] | None
    job: str | None
    cause: str | None
    follows_from: str | None
    where: Row
    example: Row
    stack: list[Row]
    threads: list[Row]
