"""Means with their 95% intervals, for effects that are hardly larger than the noise."""

import math
import statistics

from harness import Bench

# Student's t for 95%, by degrees of freedom. Past the table, its last entry errs on the safe side.
T_VALUES = (math.inf, 12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.20, 2.18, 2.16)


def interval(values: list[float]) -> tuple[float, float, float]:
    mean = statistics.mean(values)
    t_value = T_VALUES[min(len(values), len(T_VALUES)) - 1]
    margin = t_value * statistics.stdev(values) / math.sqrt(len(values))
    return mean, mean - margin, mean + margin


def interval_text(values: list[float], unit: str = "x") -> str:
    mean, low, high = interval(values)
    return f"{mean:.4f} {unit}, 95% from {low:.4f} to {high:.4f}"


def judge_mean(bench: Bench, what: str, values: list[float], limit: float, unit: str = "x") -> None:
    what = f"{what} at most {limit} {unit}"
    mean, low, high = interval(values)
    if low <= limit < high:
        bench.not_judged(what, f"{interval_text(values, unit)}; more rounds would narrow that")
    else:
        bench.target(what, met=mean <= limit, measured=interval_text(values, unit))
