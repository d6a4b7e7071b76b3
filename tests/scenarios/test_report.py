"""From a program to its report."""

from collections import Counter

import pytest
from logs import parse_json

DEMO_KERNELS = {"saxpy": 100, "smooth": 300, "clamp": 100, "sum_of_squares": 10}


def report(lab, path):
    return parse_json(lab.tool("report", "--json", path).stdout)


def test_run_profiles_a_program_and_reports_in_a_plain_terminal(lab):
    run = lab.tool("run", "--", lab.program("demo"), env={"TERM": "dumb"})
    assert run.stdout.startswith("demo: 100 steps")
    assert [name for name in [*DEMO_KERNELS, "memcpyHtoD"] if name not in run.stderr] == []
    assert "\x1b" not in run.stderr


def test_the_reports_totals_are_those_of_the_log(lab):
    log = lab.run("demo").log
    totals = Counter()
    for kernel in log.kernels:
        totals[kernel["name"]] += kernel["gpu_ns"]
    kernels = report(lab, log.path)["kernels"]
    assert {kernel["name"]: kernel["count"] for kernel in kernels} == DEMO_KERNELS
    assert {kernel["name"]: kernel["total_ns"] for kernel in kernels} == totals


@pytest.mark.alone
def test_idle_time_that_counting_caused_is_not_blamed_on_the_program(lab):
    run = lab.tool("run", "--metrics", "sm_cta_launched", "--", lab.program("demo"))
    assert "Counting held launches back, so not all of this is the program's own" in run.stderr
