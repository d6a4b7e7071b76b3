"""Medians, ratios and spreads of what the workloads printed."""

import statistics
from collections.abc import Callable, Sequence
from typing import Any

Figures = dict[str, Any]


def middle_half(values: Sequence[float]) -> tuple[float, float]:
    ordered = sorted(values)
    return ordered[len(ordered) // 4], ordered[-1 - len(ordered) // 4]


class Results:
    """What each profiler's runs printed."""

    def __init__(self, runs: dict[str, list[Figures]]) -> None:
        self.runs = runs

    @classmethod
    def joined(cls, parts: Sequence["Results"]) -> "Results":
        return cls({name: [run for p in parts for run in p.runs[name]] for name in parts[0].runs})

    def derive(self, key: str, rule: Callable[[Figures], Any]) -> None:
        for runs in self.runs.values():
            for run in runs:
                run[key] = rule(run)

    def values(self, profiler: str, key: str) -> list[float]:
        return [float(run[key]) for run in self.runs[profiler]]

    def median(self, profiler: str, key: str) -> float:
        return statistics.median(self.values(profiler, key))

    def ratios(self, profiler: str, base: str, key: str) -> list[float]:
        """One for each round, which compares neighbours in time."""
        pairs = zip(self.values(profiler, key), self.values(base, key), strict=True)
        return [value / other for value, other in pairs]

    def ratio(self, profiler: str, base: str, key: str) -> float:
        return statistics.median(self.ratios(profiler, base, key))

    def spread(self, profiler: str, key: str) -> float:
        """Half the width of the middle half, as a share of the median."""
        low, high = middle_half(self.values(profiler, key))
        return (high - low) / 2 / self.median(profiler, key)

    def show(self, title: str, key: str) -> None:
        print(f"{title}: median (middle half)")
        for name in self.runs:
            low, high = middle_half(self.values(name, key))
            median = self.median(name, key)
            print(f"  {name:<24}{median:>10.4g}  ({low:.4g} to {high:.4g})", flush=True)
