"""Counters have the right values, on the right launches."""

import csv
import shutil
import subprocess

import pytest
from counted import MANY_PASSES, assert_added, counting, either_replay, reasons, values
from logs import Log

OLD_NAMES = {
    "sm_cta_launched": "sm__ctas_launched.sum",
    "warps_launched": "smsp__warps_launched.sum",
    "gld_request": "smsp__inst_executed_op_global_ld.sum",
    "gst_request": "smsp__inst_executed_op_global_st.sum",
}
# The `shapes` case: 15 blocks of 1 thread, 1000 of 256, and 7 of 33.
BLOCKS = [15, 1000, 7]
WARPS = [15, 8000, 14]


@either_replay
def test_counts_cover_the_whole_gpu_exactly(lab, figure, extra):
    names = [*OLD_NAMES, "gld_throughput", "achieved_occupancy", *extra]
    lab.write("gpu_profile.ini", f"[counters]\nmetrics = {', '.join(names)}\n")
    run = lab.run("counters", "shapes")
    for kernel in run.log.kernels:
        figure(f"{kernel['grid']} x {kernel['block']}: {kernel['gpu_ns']} ns {kernel['counters']}")

    assert values(run, "sm_cta_launched") == BLOCKS
    for name in ("warps_launched", "gld_request", "gst_request"):
        assert values(run, name) == WARPS, name
    assert all(0 < share <= 1 for share in values(run, "achieved_occupancy"))
    assert all(kernel["disturbed"] and kernel["gpu_ns"] > 0 for kernel in run.log.kernels)
    assert [line["name"] for line in run.log.of("counter")] == names


@either_replay
@pytest.mark.parametrize("also", ["graphs = whole", "migrations = true"])
def test_counts_are_exact_beside_other_kinds_of_record(lab, extra, also):
    lab.write("gpu_profile.ini", f"[trace]\n{also}\n")
    run = lab.run("counters", "shapes", env=counting("sm_cta_launched", *extra))
    assert values(run, "sm_cta_launched") == BLOCKS


def test_passes_cannot_be_spread_beside_whole_graphs_and_the_cause_is_named(lab):
    env = counting(MANY_PASSES, replay="never") | {"GPU_PROFILE_TRACE_GRAPHS": "whole"}
    run = lab.run("counters", "shapes", env=env)
    assert [kernel["grid"][0] for kernel in run.log.timed_kernels] == BLOCKS
    assert run.log.note_codes == ["counters_need_replay"]
    assert "graphs = whole" in run.stderr


def test_a_rate_is_bytes_over_the_kernels_own_time(lab):
    run = lab.run("counters", "shapes", env=counting("gld_throughput", "gpu__time_duration.sum"))
    counters = run.log.kernels[0]["counters"]
    loaded = counters["gld_throughput"] * counters["gpu__time_duration.sum"] / 1e9
    assert loaded == pytest.approx(15 * 32, rel=0.01)


@pytest.mark.real_only
def test_counts_equal_ncus(lab, figure):
    ncu = shutil.which("ncu") or pytest.skip("Nsight Compute is not installed")
    metrics = [*OLD_NAMES.values(), "smsp__inst_executed.sum"]
    options = ["--clock-control", "none", "--csv", "--metrics", ",".join(metrics)]
    printed = subprocess.check_output(
        [ncu, *options, lab.program("counters"), "shapes"], text=True, timeout=60
    )
    rows = list(csv.DictReader(line for line in printed.splitlines() if line.startswith('"')))
    run = lab.run("counters", "shapes", env=counting(*metrics))
    for name in metrics:
        cells = [row["Metric Value"] for row in rows if row["Metric Name"] == name]
        theirs = [float(cell.replace(",", "")) for cell in cells]
        figure(f"{name}: ours {values(run, name)}, ncu {theirs}")
        assert len(theirs) == len(BLOCKS)
        assert values(run, name) == theirs


def test_a_ratio_comes_with_its_denominator(lab):
    ratio = "warps_launched/sm_cta_launched"
    run = lab.run("counters", "shapes", env=counting(ratio))
    assert values(run, ratio) == [1, 8, 2]
    assert [kernel["weights"][ratio] for kernel in run.log.kernels] == BLOCKS
    assert run.log.of("counter")[0]["combine"] == "mean"


def test_a_wrong_name_costs_only_itself(lab):
    lab.write("gpu_profile.ini", "[counters]\nmetrics = GLD_Request,\n  gld_thruput\n")
    run = lab.run("counters", "shapes")
    assert values(run, "GLD_Request") == WARPS
    assert run.stderr.count("gld_thruput") == 1
    assert 'gpu_profile.ini:3: no counter "gld_thruput"' in run.stderr
    assert 'did you mean "gld_throughput"?' in run.stderr


def test_with_no_valid_name_times_are_still_logged(lab):
    run = lab.run("counters", "shapes", env=counting("nonsense"))
    assert values(run, "nonsense") == [None] * 3
    assert all(kernel["gpu_ns"] > 0 for kernel in run.log.kernels)
    assert "unknown_counter" in run.log.note_codes


@either_replay
def test_each_launch_of_many_threads_gets_its_own_counts(lab, figure, extra):
    each = 3 if extra else 40
    run = lab.run("cases", "threads", each, env=counting("sm_cta_launched", *extra))
    assert len(run.log.kernels) == 8 * each
    assert values(run, "sm_cta_launched") == [kernel["grid"][0] for kernel in run.log.kernels]
    starts = [kernel["start_ns"] for kernel in run.log.kernels]
    figure(f"{(max(starts) - min(starts)) / 1e6 / (len(starts) - 1):.2f} ms a counted launch")


@either_replay
def test_copies_shift_no_counts_and_results_do_not_change(lab, extra):
    run = lab.run("counters", "between_copies", env=counting("sm_cta_launched", *extra))
    assert values(run, "sm_cta_launched") == [1, 2, 3, 4]
    assert len(run.log.of("copy")) == len(run.log.of("memset")) - 1 == 5
    assert_added(run, 4)


def test_only_chosen_kernels_are_counted_and_none_that_communicates(lab):
    lab.write("gpu_profile.ini", "[counters]\nmetrics = sm_cta_launched\nkernels = !empty\n")
    run = lab.run("counters", "mixed")
    assert values(run, "sm_cta_launched") == [1, None, None, 2, None, None, 3, None, None]
    assert reasons(run) == [None, None, "communicates"] * 3
    assert [k.get("disturbed", False) for k in run.log.kernels] == [True, False, False] * 3


def test_only_a_whole_word_of_a_name_says_that_a_kernel_communicates(lab):
    run = lab.run("counters", "names", env=counting("sm_cta_launched"))
    assert reasons(run) == ["communicates"] * 7 + [None] * 5
    assert values(run) == [None] * 7 + [2] * 5


@pytest.mark.fake_only
def test_a_kernel_with_a_volatile_parameter_is_not_counted_wherever_it_points(lab):
    run = lab.run("counters", "unregistered_flag", env=counting("sm_cta_launched"))
    assert reasons(run) == ["communicates"]


def test_a_cooperative_launch_is_not_counted(lab):
    run = lab.run("cases", "variants", env=counting("sm_cta_launched"))
    assert values(run, "sm_cta_launched") == [1, 2, 3, None]
    assert run.log.kernels[3]["uncounted"] == "communicates"


def test_a_refused_launch_shifts_no_counts(lab):
    run = lab.run("cases", "invalid_launch", env=counting("sm_cta_launched"))
    assert values(run, "sm_cta_launched") == [1, 3]


def test_a_kernel_that_waits_for_the_host_is_not_hung(lab, figure):
    run = lab.run("counters", "waits_for_host", env=counting("sm_cta_launched"))
    assert reasons(run) == [None, "communicates", *["other_work"] * 20, None]
    assert values(run, "sm_cta_launched")[-1] == 3
    figure(f"the waiting kernel was held for {run.log.kernels[1]['gpu_ns'] / 1e9:.2f} s")


def test_counting_keeps_to_the_profiler_window(lab):
    env = counting("sm_cta_launched") | {"GPU_PROFILE_TRACE_START": "off"}
    assert values(lab.run("cases", "windows", env=env), "sm_cta_launched") == [2] * 5 + [4] * 5


@either_replay
def test_counts_survive_a_reset_and_an_exit_without_waiting(lab, extra):
    run = lab.run("counters", "reset", env=counting("sm_cta_launched", *extra))
    assert values(run, "sm_cta_launched") == [1, 2]


def test_counts_reach_the_log_while_the_program_is_idle(lab):
    run = lab.run("counters", "killed_while_idle", env=counting("sm_cta_launched"), status=-9)
    assert Log(run.log_path).only("kernel")["counters"] == {"sm_cta_launched": 5}


@pytest.mark.fake_only
@pytest.mark.parametrize(
    ("kernels", "counted"), [("wait_for_flag", True), ("wait_for_fla?", False)]
)
def test_a_kernel_with_a_volatile_or_pinned_argument_is_counted_if_named_exactly(
    lab, kernels, counted
):
    run = lab.steps("hang_for=1 sync", env=counting("sm_cta_launched", kernels=kernels)).finish()
    assert (values(run), reasons(run)) == (([1], [None]) if counted else ([None], ["communicates"]))


def test_naming_a_kernel_that_communicates_does_not_get_it_counted(lab):
    run = lab.run("counters", "mixed", env=counting("sm_cta_launched", kernels="ring_allreduce"))
    assert reasons(run) == [None, None, "communicates"] * 3


@pytest.mark.fake_only
@pytest.mark.unsanitized
def test_a_counted_launch_that_hangs_is_named_with_the_remedy(lab):
    env = counting("sm_cta_launched", kernels="wait_for_flag")
    run = lab.steps("hang_for=25000", env=env).wait_until_said(
        "[counters] kernels = !wait_for_flag"
    )
    run.wait_for_log(lambda log: log.note_codes == ["counted_launch_hangs"])
