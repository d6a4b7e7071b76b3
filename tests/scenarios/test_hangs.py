"""The log names the kernel that hangs or faults, and a slow one raises no alarm."""

import signal
import time

import pytest
from logs import Log

fake_only = pytest.mark.fake_only

CUDA_FAILED = 3
SUMMARY = {"GPU_PROFILE_LOG_DETAIL": "summary"}


def unfinished(log):
    return [(line["name"], line["reason"]) for line in log.of("unfinished")]


def wait_for_stall(run):
    return run.wait_for_log(lambda log: log.of("unfinished"))


def with_leaping_clock(lab, script):
    return lab.steps(script, env={"LD_PRELOAD": lab.guest("leaping_clock.so")})


def test_a_hung_kernel_is_named_once_after_all_that_finished_before_it(lab, figure):
    run = lab.steps("launch=20 push=allreduce hang launch=5 ready sync").wait_until_ready()
    stuck = time.monotonic()
    wait_for_stall(run)
    named_s = time.monotonic() - stuck
    figure(f"hang: named in the log after {named_s:.2f} s")
    assert named_s < 2 or lab.gpu == "fake"
    time.sleep(0.5)
    run.kill()
    log = Log(run.log_path)
    assert len(log.kernels) == len(log.timed_kernels) == 20
    assert unfinished(log) == [("wait_for_flag", "stalled")]
    assert log.only("unfinished")["ranges"] == ["allreduce"]
    figure(f"CUPTI {log.process['cupti_version']}, driver for CUDA {log.process['driver_version']}")
    assert "wait_for_flag" in lab.findings(run.log_path)["stalled"]


def test_a_hang_inside_a_graph_is_named_by_graph_and_node(lab, figure):
    run = lab.steps("capture launch=20 hang launch=9 end_capture replay=1 ask release sync")
    run.wait_until_ready()
    stuck = time.monotonic()
    hung = wait_for_stall(run)
    line = hung.only("unfinished")
    figure(f"hang in a graph: named after {time.monotonic() - stuck:.2f} s: {line}")
    assert len(hung.timed_kernels) == 20
    nodes = run.answer().finish().log.timed_kernels
    assert len({node["node"] for node in nodes}) == len(nodes) == 30
    for key in ("name", "id", "graph", "node"):
        assert line[key] == nodes[20][key]


def test_a_slow_kernel_keeps_its_time_and_raises_no_alarm(lab, figure):
    ms = 12_000 if lab.gpu == "real" else 2500
    run = lab.steps(f"launch=3 slow={ms} launch=3 stream=1 launch=100 sync").finish()
    (slow,) = (kernel for kernel in run.log.kernels if kernel["name"] == "wait_ns")
    figure(f"a kernel of {ms} ms is logged with {slow['gpu_ns'] / 1e6:.3f} ms")
    assert slow["gpu_ns"] == pytest.approx(ms * 1e6, rel=0.01)
    assert len(run.log.kernels) == len(run.log.timed_kernels) == 107
    assert len(run.messages) == 1
    assert "stalled" not in lab.findings(run.log_path)


@fake_only
@pytest.mark.parametrize(
    "env",
    [{}, SUMMARY, {"GPU_PROFILE_TRACE_KERNELS": "empty"}],
    ids=["launches", "summary", "filtered_out"],
)
def test_a_stall_that_ends_is_cancelled_even_if_the_job_is_killed_later(lab, env):
    run = lab.steps("launch=3 hang ask release sync ask", env=env).wait_until_ready()
    stalled = wait_for_stall(run).only("unfinished")
    run.answer().wait_for_log(
        lambda log: any(line["id"] == stalled["id"] for line in log.kernels + log.of("recent"))
    )
    run.kill()
    assert "stalled" not in lab.findings(run.log_path)


@fake_only
def test_each_threads_work_flows_on_while_anothers_hangs(lab):
    run = lab.steps("hang background ask").wait_until_ready()
    log = run.wait_for_log(lambda log: log.of("unfinished") and log.timed_kernels)
    assert unfinished(log) == [("wait_for_flag", "stalled")]


@fake_only
def test_work_held_behind_a_kernel_for_30_s_is_forced_out_and_a_note_says_so(lab):
    script = "hang_for=999000 stream=1 launch=50 sync_stream ask call=leap ask release sync"
    run = with_leaping_clock(lab, script).wait_until_ready()
    assert wait_for_stall(run).kernels == []
    run.answer().wait_for_log(lambda log: len(log.timed_kernels) == 50)
    log = run.answer().finish().log
    assert log.note_codes == ["forced_out"]
    assert (log.kernels[0]["name"], log.kernels[0].get("gpu_ns")) == ("wait_for_flag", None)
    assert len(log.kernels) == 51
    assert "stalled" not in lab.findings(run.log_path)


@pytest.mark.parametrize(("nodes", "notes"), [(400_000, []), (800_000, ["forced_out"])])
@pytest.mark.unsanitized
def test_work_held_behind_a_kernel_is_forced_out_only_past_128_mib_and_none_is_lost(
    lab, nodes, notes
):
    graph = "stream=1 capture launch=100 end_capture"
    script = f"{graph} stream=0 hang stream=1 replay={nodes // 100} sync_stream ask release sync"
    run = lab.steps(script, env=SUMMARY).wait_until_ready()
    run.wait_for_log(lambda log: log.note_codes if notes else log.of("unfinished"))
    log = run.answer().finish().log
    assert (log.summarised(), log.end["lost"], log.note_codes) == (nodes + 1, 0, notes)
    assert bool(log.summarised("untimed")) == bool(notes)


@fake_only
def test_a_kernel_that_holds_back_nothing_keeps_its_time_however_long_it_runs(lab):
    script = "hang_for=999000 launch=50 ask call=leap sleep=600 release sync"
    run = with_leaping_clock(lab, script).wait_until_ready()
    wait_for_stall(run)
    log = run.answer().finish().log
    assert len(log.timed_kernels) == 51
    assert log.kernels[0]["gpu_ns"] > 31e9
    assert log.notes == []


def test_exit_waits_for_a_hung_kernel_only_up_to_its_deadline(lab):
    env = {"GPU_PROFILE_LOG_EXIT_WAIT": "100ms"}
    run = lab.steps("launch=20 sync hang launch=5 _exit=0", env=env, loading="preload").finish()
    assert (len(run.log.timed_kernels), len(run.log.kernels)) == (20, 25)
    assert unfinished(run.log)[-1] == ("wait_for_flag", "exit")
    assert run.log.note_codes == ["unfinished_at_exit"]


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("launch=20 fault launch=5 sync", CUDA_FAILED),
        ("launch=20 fault sync_or_abort", -signal.SIGABRT),
        ("launch=20 fault", 0),
        ("launch=20 fault sleep=800 sync", CUDA_FAILED),
        ("capture launch=20 fault launch=5 end_capture replay=1 sync", CUDA_FAILED),
    ],
    ids=["checked", "abort", "unnoticed", "noticed_late", "in_a_graph"],
)
def test_a_fault_names_its_kernel_and_the_report_points_to_compute_sanitizer(lab, script, status):
    run = lab.steps(script).finish(status)
    log = Log(run.log_path)
    assert len(log.timed_kernels) == 20
    assert unfinished(log)[-1:] == [("fault", "fault")]
    assert log.note_codes == ["gpu_fault"]
    assert "(CUDA_ERROR_ILLEGAL_ADDRESS) while it ran fault." in run.messages[0]
    assert "compute-sanitizer" in lab.findings(run.log_path)["fault"]


@pytest.mark.parametrize("trouble", ["hang", "fault"])
def test_in_a_summary_trouble_brings_out_the_latest_launches(lab, trouble):
    run = lab.steps(f"launch=1000 grid=2 launch=10 {trouble} sync", env=SUMMARY)
    log = run.wait_for_log(lambda log: log.of("unfinished") and log.summarised() == 1010)
    assert len({line["id"] for line in log.of("recent")}) == 256
    assert max(line["id"] for line in log.of("recent")) < log.of("unfinished")[0]["id"]
    run.kill()
    assert lab.report(run.log_path)["kernels"][0]["count"] == 1010


@pytest.mark.alone
def test_with_counters_a_fault_is_named_and_what_finished_is_kept(lab):
    env = {"GPU_PROFILE_METRICS": "gld_request"}
    run = lab.steps("launch=20 fault sync_or_abort", env=env).finish(-signal.SIGABRT)
    log = Log(run.log_path)
    assert len(log.timed_kernels) == 20
    assert unfinished(log) == [("fault", "fault")]


# NVLink, a contained error, tensor memory, an MPS server that ends its client, an external device.
@pytest.mark.fake_only
@pytest.mark.parametrize("error", [220, 226, 721, 810, 911])
def test_every_error_that_ends_a_context_is_a_fault(lab, error):
    run = lab.steps("hang sync", env={"FAKE_CUDA_FAIL": f"cuCtxSynchronize={error}"})
    assert run.finish(CUDA_FAILED).log.note_codes == ["gpu_fault"]
    assert unfinished(run.log) == [("wait_for_flag", "fault")]
