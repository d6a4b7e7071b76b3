"""Launch sampling adds events and swaps graphs, and the program must not be able to tell."""

import pytest
from test_frameworks import run_workload
from test_sampled_trace import BOTH_LOADINGS, sampled

fake_only = pytest.mark.fake_only


@pytest.mark.alone
@BOTH_LOADINGS
def test_a_node_that_was_disabled_stays_so_through_an_update(lab, loading):
    log = sampled(lab, "disable=20 replay=10 sync", loading).finish().log
    assert log.summarised(name="wait_ns") == 0
    assert log.summarised("total_ns", kind="graph") == pytest.approx(200e6, rel=0.2)


def test_brackets_leave_room_in_a_streams_queue(lab):
    # Launches this long are all timed, and nothing runs until the last has been queued.
    script = "slow=12 slow=12 slow=12 sync sleep=100 hang " + "slow=0 sleep=1 " * 700
    run = sampled(lab, f"{script} ready release sync").wait_until_ready()
    assert run.finish().log.summarised("total_ns", name="wait_for_flag") < 20e9


@pytest.mark.parametrize("graph", ["", "capture launch=2 end_capture"], ids=["kernel", "graph"])
@pytest.mark.parametrize("extra", range(4))
def test_a_thread_whose_queue_is_full_holds_up_no_other(lab, graph, extra):
    script = f"{graph} beside hang launch={1000 + extra} " + "slow=0 " * 100 + "sync"
    log = sampled(lab, script, GPU_PROFILE_TRACE_SAMPLE="99%").finish().log
    assert log.summarised("total_ns", name="wait_for_flag") < 20e9


@fake_only
def test_a_copy_counts_for_the_device_of_its_stream(lab):
    script = "device=1 alloc=4096 launch=1 device=0 memset=4096 sync"
    log = sampled(lab, script, FAKE_CUDA_DEVICES=2).finish().log
    assert {line["device"] for line in log.of("summary")} == {1}


@fake_only
def test_no_clone_outlives_its_graph_when_cupti_is_lent(lab):
    script = (
        f"open={lab.guest('other_profiler.so')} capture launch=2 end_capture replay=3 sync "
        "call=begin_profile call=end_profile"
    )
    sampled(lab, script, "injection", FAKE_CUDA_CALLS="calls").finish()
    calls = (lab.folder / "calls").read_text().split()
    # One of those that were destroyed is the program's own.
    assert (calls.count("cuGraphClone"), calls.count("cuGraphDestroy")) == (1, 2)


@fake_only
@pytest.mark.parametrize("way", ["launch_by_dlsym", "launch_by_get_proc_address"])
def test_launches_through_functions_that_were_looked_up_are_counted(lab, way):
    script = f"launch=1 open={lab.guest('driver_user.so')} call={way} call={way} sync"
    run = sampled(lab, script).finish()
    assert run.stdout == "done\n"
    assert run.log.summarised(name="looked_up") == 2


@fake_only
@pytest.mark.parametrize("loading", [None, "preload", "injection"])
def test_dlsym_still_knows_who_calls_it(lab, loading):
    script = f"open={lab.guest('driver_user.so')} launch=1 call=ask_relative_to_me"
    run = sampled(lab, script, loading).finish()
    assert (run.printed("own"), run.printed("next")) == ([1], [0])


@fake_only
@pytest.mark.unsanitized
@pytest.mark.parametrize("loading", ["preload", "injection"])
def test_another_librarys_dlsym_is_still_called(lab, loading):
    preloads = [lab.library] * (loading == "preload") + [lab.guest("own_dlsym.so")]
    script = f"launch=1 open={lab.guest('driver_user.so')} call=launch_by_dlsym sync"
    run = sampled(lab, script, loading, LD_PRELOAD=":".join(map(str, preloads))).finish()
    assert (run.printed("asked"), run.log.summarised()) == ([1], 2)


# So that thousands of launches are timed.
OFTEN = {"GPU_PROFILE_TRACE_SAMPLE": "99%", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}


def timed_launches(logs):
    return sum(
        log.summarised() - log.summarised("estimated") - log.summarised("untimed") for log in logs
    )


@pytest.mark.real_only
@BOTH_LOADINGS
def test_nccl_gets_its_sums_and_ends(lab, figure, loading):
    _, wrong = run_workload(lab, "torch_ranks", needs=["torch"], env=OFTEN, loading=loading)
    logs = lab.logs()
    collectives = sum(
        line["count"] for log in logs for line in log.of("summary") if "AllReduce" in line["name"]
    )
    figure(
        f"NCCL, by {loading}: {wrong} wrong sums, {collectives} of 240 collectives counted, "
        f"{timed_launches(logs)} launches timed"
    )
    assert (wrong, len(logs)) == (0, 2)
    # NCCL may run one of its own as it starts.
    assert 240 <= collectives <= 242


@pytest.mark.real_only
@BOTH_LOADINGS
@pytest.mark.parametrize("framework", ["jax", "triton", "cupy"])
def test_a_framework_gets_its_result_and_each_launch_is_counted(lab, figure, framework, loading):
    env = OFTEN | {"TRITON_CACHE_DIR": lab.folder / "cache", "CUPY_CACHE_DIR": lab.folder / "cache"}
    launches = 50_000
    run, total = run_workload(
        lab, f"{framework}_add", launches, needs=[framework], env=env, loading=loading
    )
    most = max(kernel["count"] for kernel in lab.report(run.log_path)["kernels"])
    figure(f"{framework}, by {loading}: {most} of {launches}, {timed_launches([run.log])} timed")
    assert (total, most) == (sum(range(1024)) + 1024 * launches, launches)
    assert ("cupti" in run.log.process) == (loading == "injection")
