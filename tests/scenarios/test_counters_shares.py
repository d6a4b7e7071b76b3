"""No share is above its whole, though a kernel's passes differ."""

import csv
import shutil
import statistics
import subprocess

import pytest
from counted import MANY_PASSES, counting, either_replay, values

MEMORY_STALL = "smsp__warp_issue_stalled_long_scoreboard_per_warp_active"


@pytest.mark.fake_only
@either_replay
@pytest.mark.parametrize(
    ("name", "share"),
    [
        ("stall_memory_dependency", 88),
        ("stall_exec_dependency", 11),
        (f"{MEMORY_STALL}.ratio", 0.88),
    ],
)
def test_a_stall_is_the_same_share_in_one_pass_and_in_several(lab, extra, name, share):
    """A simulated warp waits for memory in 88 of its 100 cycles, and for a result in 11."""
    run = lab.run("counters", "shapes", env=counting(name, *extra))
    assert values(run, name) == pytest.approx([share] * 3)
    assert run.log.kernels[0]["weights"][name] == 15 * 100


@pytest.mark.fake_only
def test_a_hit_rate_that_other_traffic_lifts_above_100_is_100(lab):
    run = lab.run("counters", "shapes", env=counting("l2_tex_hit_rate", MANY_PASSES))
    assert values(run, "l2_tex_hit_rate") == [100] * 3


@pytest.mark.real_only
def test_a_kernel_whose_first_pass_alone_misses_the_cache_stalls_as_ncu_says(lab, figure):
    """In one pass and with the caches left alone, ncu sees the kernel as the program runs it.

    Its values for like launches differ by up to 8 points, so their median is taken.
    """
    ncu = shutil.which("ncu") or pytest.skip("Nsight Compute is not installed")
    options = ["--clock-control", "none", "--cache-control", "none", "--csv"]
    options += ["--metrics", f"{MEMORY_STALL}.pct"]
    printed = subprocess.check_output(
        [ncu, *options, "-k", "reread", lab.program("textbook"), "evicted"], text=True, timeout=60
    )
    rows = csv.DictReader(line for line in printed.splitlines() if line.startswith('"'))
    theirs = [float(row["Metric Value"]) for row in rows]

    run = lab.run("textbook", "evicted", env={"GPU_PROFILE_CONFIG": "stalls"})
    counted = [kernel["counters"] for kernel in run.log.kernels if kernel["name"] == "reread"]
    ours = [counters["stall_memory_dependency"] for counters in counted]
    figure(f"stall_memory_dependency after an eviction: ours {ours}, ncu {theirs}")
    assert ours == pytest.approx([statistics.median(theirs)] * 3, abs=6)
    for counters in counted:
        assert 90 < sum(v for name, v in counters.items() if name.startswith("stall_")) <= 100
