"""Holds a report of estimates against a report of the same work, traced in full."""

from dataclasses import dataclass

from harness import Bench
from results import Figures

LEAST_SHARE = 0.05


@dataclass(frozen=True)
class Estimate:
    name: str
    ns: float
    error_ns: float
    true_ns: float

    @property
    def percent_off(self) -> float:
        return 100 * (self.ns / self.true_ns - 1)

    @property
    def is_covered(self) -> bool:
        return abs(self.ns - self.true_ns) <= self.error_ns


def estimates_of(sampled: Figures, traced: Figures) -> list[Estimate]:
    """Busy time, and each kernel with a twentieth of the time. The trace may be of a shorter run of
    the same steps, so it is scaled by the counts, which are exact in both."""
    guesses = {kernel["signature"]: kernel for kernel in sampled["kernels"]}
    kernels = []
    for kernel in traced["kernels"]:
        guess = guesses[kernel["signature"]]
        true_ns = kernel["total_ns"] * guess["count"] / kernel["count"]
        kernels.append(Estimate(kernel["name"], guess["total_ns"], guess["error_ns"], true_ns))
    all_ns = sum(kernel.true_ns for kernel in kernels)
    busy_ns = traced["busy_ns"] * all_ns / sum(kernel["total_ns"] for kernel in traced["kernels"])
    busy = Estimate("busy time", sampled["busy_ns"], sampled["busy_error_ns"], busy_ns)
    return [busy, *(kernel for kernel in kernels if kernel.true_ns >= LEAST_SHARE * all_ns)]


def judge(bench: Bench, what: str, estimates: list[Estimate]) -> None:
    print(f"{what}: estimate, its stated error, and how far it is from the full trace")
    for each in estimates:
        error = 100 * each.error_ns / each.ns if each.ns else 0
        figures = f"{each.ns / 1e6:>10.1f} ms{error:>6.1f}%{each.percent_off:>+7.1f}%"
        print(f"  {each.name[:56]:<58}{figures}")
    bench.at_most(f"{what}, the worst", max(abs(each.percent_off) for each in estimates), 5, "%")


def judge_coverage(bench: Bench, estimates: list[Estimate]) -> None:
    covered = sum(each.is_covered for each in estimates)
    bench.target(
        "stated errors cover the truth nine times in ten",
        met=covered >= 0.9 * len(estimates),
        measured=f"{covered} of {len(estimates)}",
    )
