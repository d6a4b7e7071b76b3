"""Launch sampling counts every launch, times a few, and says how far off its totals may be."""

import signal

import pytest
from logs import Log

fake_only = pytest.mark.fake_only
alone = pytest.mark.alone

SAMPLED = {"GPU_PROFILE_TRACE_SAMPLE": "3%"}
BOTH_LOADINGS = pytest.mark.parametrize("loading", ["preload", "injection"])
NEW_GRAPH = "capture slow=1 slow=1 end_capture "
# A trace gives a kernel about this much more than it was told to spin.
EXTRA_NS = 1000


def sampled(lab, script, loading="preload", **variables):
    return lab.steps(script, env=SAMPLED | variables, loading=loading)


def play(lab, pattern, seconds=2, loading="preload"):
    run = lab.run("patterns", pattern, seconds, env=SAMPLED, loading=loading)
    truth = {name: int(number) for name, number in map(str.split, run.stdout.splitlines())}
    return truth, lab.report(run.log_path)


def true_ns(truth, name):
    return truth[f"{name}_spun"] + truth[name] * EXTRA_NS


def counts(report):
    return {kernel["name"]: kernel["count"] for kernel in report["kernels"]}


def unknown_ns(report):
    return sum(cause.get("unseen_ns", 0) for cause in report["idle"])


@BOTH_LOADINGS
@pytest.mark.parametrize(
    ("script", "setting", "nodes"),
    [
        ("busy=100", SAMPLED, 1),
        ("capture launch=10 end_capture busy=20", SAMPLED, 10),
        ("capture launch=10 end_capture busy=20", {"GPU_PROFILE_TRACE_GRAPHS": "sampled"}, 10),
    ],
    ids=["launches", "graphs", "graphs_sampled"],
)
def test_every_launch_is_counted_and_the_estimates_are_marked(lab, loading, script, setting, nodes):
    run = lab.steps(script, env=setting | {"GPU_PROFILE_LOG_INTERVAL": "50ms"}, loading=loading)
    run.wait_for_log(lambda log: log.summarised("estimated") > 0)
    log = run.answer().finish().log
    assert log.summarised() == run.printed("launches")[0] * nodes
    assert f"{log.summarised('estimated')} of them estimated" in run.messages[-1]
    assert all(line["error_ns"] > 0 for line in log.of("summary") if "total_ns" in line)
    assert ("cupti" in log.process) == (loading == "injection")


@alone
@pytest.mark.parametrize("pattern", ["steady", "bursty", "phases", "rare", "graphs", "beside"])
def test_a_short_runs_totals_are_within_their_errors_or_the_rest_is_unknown(lab, figure, pattern):
    truth, report = play(lab, pattern)
    assert counts(report) == {name: truth[name] for name in ("wait_ns", "solve") if name in truth}
    # The errors hold 19 times in 20, and a test must do better than that.
    for kernel in report["kernels"]:
        off_ns = kernel["total_ns"] - true_ns(truth, kernel["name"])
        figure(
            f"{pattern}, {kernel['name']}: {off_ns / kernel['total_ns']:+.1%} off, with an error "
            f"of {kernel['error_ns'] / kernel['total_ns']:.1%}"
        )
        assert abs(off_ns) <= 2 * kernel["error_ns"] + unknown_ns(report)
        assert kernel["error_ns"] < kernel["total_ns"] / (1 if pattern == "phases" else 4)
    busy_ns = sum(true_ns(truth, name) for name in counts(report))
    assert abs(report["busy_ns"] - busy_ns) <= 2 * report["busy_error_ns"] + unknown_ns(report)


@alone
def test_long_launches_that_no_sample_saw_are_unknown_time_and_not_idle(lab, figure):
    truth, report = play(lab, "outliers")
    figure(f"outliers: busy {report['busy_ns']}, unknown {unknown_ns(report)}, truth {truth}")
    assert report["busy_ns"] + unknown_ns(report) > 0.85 * truth["wait_ns_spun"]


@alone
def test_streams_that_run_at_once_are_busy_once(lab):
    truth, report = play(lab, "streams")
    busy_ns = true_ns(truth, "wait_ns") + true_ns(truth, "solve") - truth["hidden"]
    assert report["busy_ns"] == pytest.approx(busy_ns, rel=0.05)


@BOTH_LOADINGS
def test_copied_bytes_are_exact(lab, loading):
    truth, report = play(lab, "copies", 0.5, loading)
    assert [(copy["name"], copy["bytes"]) for copy in report["copies"]] == [
        ("memcpyHtoD", truth["bytes"])
    ]


@BOTH_LOADINGS
def test_threads_that_capture_update_and_destroy_graphs_get_their_results(lab, figure, loading):
    truth, report = play(lab, "churn", 1, loading)
    (kernel,) = report["kernels"]
    figure(f"churn, by {loading}: {truth}; {kernel['count'] - kernel['estimated']} were timed")
    assert kernel["count"] == truth["add"]
    # The simulation runs no code.
    assert truth["wrong"] == 0 or lab.gpu == "fake"


@alone
def test_busy_time_spans_what_it_does_in_a_trace(lab):
    script = "sync sleep=300 slow=100 sync sleep=100 slow=100 sync sleep=300"
    report = lab.report(sampled(lab, script).finish().log_path)
    assert report["busy_ns"] == pytest.approx(200e6, rel=0.05)
    assert 290e6 < report["span_ns"] < 590e6


@alone
@pytest.mark.parametrize("replays", [2, 100])
def test_the_nodes_of_a_graph_that_is_launched_in_one_burst_are_timed(lab, replays):
    log = sampled(lab, f"{NEW_GRAPH} replay={replays} sync").finish().log
    assert log.summarised(name="wait_ns") == 2 * replays
    assert log.summarised("total_ns", name="wait_ns") >= (replays - 1) * 2 * 0.99e6


def test_a_graph_that_runs_once_has_its_nodes_counted_and_is_timed_as_a_whole(lab):
    log = sampled(lab, "capture slow=100 slow=100 end_capture replay=1 sync").finish().log
    assert (log.summarised(), log.summarised("untimed")) == (2, 2)
    assert log.summarised("total_ns", kind="graph") >= 150e6


def test_a_graph_with_no_work_that_is_asked_for_has_no_line(lab):
    script = f"launch=3 {NEW_GRAPH} replay=1 sync"
    log = sampled(lab, script, GPU_PROFILE_TRACE_KERNELS="empty").finish().log
    assert {line["name"] for line in log.of("summary")} == {"empty"}


def test_only_the_launches_in_a_window_are_counted(lab):
    script = "launch=50 start launch=7 stop launch=50 sync"
    assert sampled(lab, script, GPU_PROFILE_TRACE_START="off").finish().log.summarised() == 7


@BOTH_LOADINGS
def test_a_reset_loses_nothing(lab, loading):
    log = sampled(lab, "launch=30 sync reset stream=1 launch=20 sync", loading).finish().log
    assert (log.summarised(), len(log.of("context"))) == (50, 2)


@BOTH_LOADINGS
def test_calls_that_fail_are_logged_and_not_counted(lab, loading):
    run = sampled(lab, "launch=5 refused=2 alloc=999999999999999 sync", loading).finish()
    assert run.log.summarised() == 5
    assert [line["kernel"] for line in run.log.calls("launch")] == ["empty"] * 2
    assert len(run.log.calls("alloc")) == 1


def test_a_kernels_first_stack_starts_in_the_program(lab):
    log = sampled(lab, "launch=50 sync").finish().log
    assert log.only("stack")["symbol"] == log.only("symbol")["symbol"]
    assert not any("libgpuprofile" in module["path"] for module in log.of("module"))


@pytest.mark.parametrize("detail", [SAMPLED, {"GPU_PROFILE_LOG_DETAIL": "summary"}])
def test_a_killed_job_keeps_the_totals_of_its_last_checkpoint(lab, detail):
    env = detail | {"GPU_PROFILE_LOG_INTERVAL": "1h"}
    run = lab.steps("busy=100", env=env, loading="preload")
    run.wait_for_log(lambda log: log.of("checkpoint"))
    run.process.send_signal(signal.SIGKILL)
    log = Log(run.finish(-signal.SIGKILL).log_path, cut_off=True)
    checkpoint = log.of("checkpoint")[-1]
    (kernel,) = lab.report(run.log_path)["kernels"]
    assert kernel["count"] == log.summarised() + checkpoint["counts"][0]
    assert kernel["total_ns"] == log.summarised("total_ns") + 1000 * checkpoint["totals_us"][0]


def test_sigterm_keeps_all_that_was_waited_for(lab):
    run = sampled(lab, "launch=500 sync sigterm sleep=99000").finish(-signal.SIGTERM)
    assert (run.log.summarised(), run.log.summarised("untimed")) == (500, 0)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("CUDA_LAUNCH_BLOCKING", "1"),
        ("CUDA_DEVICE_MAX_CONNECTIONS", "1"),
        ("GPU_PROFILE_TRACE_MIGRATIONS", "1"),
    ],
)
def test_where_events_would_not_do_every_launch_is_traced(lab, variable, value):
    log = sampled(lab, "launch=500 sync", **{variable: value}).finish().log
    assert (log.summarised(), log.summarised("estimated")) == (500, 0)
    assert "traced_in_full" in log.note_codes


@fake_only
@pytest.mark.parametrize(
    "function",
    ["cuEventCreate", "cuEventRecord", "cuStreamWaitValue32_v2", "cuMemHostRegister_v2"]
    + ["cuGraphClone", "cuGraphAddEventRecordNode", "cuEventElapsedTime"],
)
def test_whatever_the_driver_refuses_us_the_program_runs_and_is_counted(lab, function):
    script = f"launch=50 {NEW_GRAPH} replay=10 sync"
    assert sampled(lab, script, FAKE_CUDA_FAIL=function).finish().log.summarised() == 70
