"""A trace of only a share of the time still counts every launch, or says what it left out."""

import time

import pytest

SUMMARY = {"GPU_PROFILE_LOG_DETAIL": "summary", "GPU_PROFILE_LOG_INTERVAL": "50ms"}
NEW_GRAPH = "capture slow=1 slow=1 end_capture "


@pytest.mark.parametrize(
    ("script", "setting", "nodes"),
    [
        ("busy=100", {"GPU_PROFILE_TRACE_SAMPLE": "20%"}, 1),
        ("capture launch=10 end_capture busy=20", {"GPU_PROFILE_TRACE_SAMPLE": "20%"}, 10),
        ("capture launch=10 end_capture busy=20", {"GPU_PROFILE_TRACE_GRAPHS": "sampled"}, 10),
    ],
    ids=["launches", "graphs", "only_graphs"],
)
def test_sampling_counts_every_launch_and_says_which_are_estimates(
    lab, figure, script, setting, nodes
):
    run = lab.steps(script, env=SUMMARY | setting)
    run.wait_for_log(lambda log: log.summarised("estimated") > 0)
    time.sleep(0.7)
    log = run.answer().finish().log
    launched = run.printed("launches")[0] * nodes
    longest_ns = max(line.get("max_ns", 0) for line in log.of("summary"))
    figure(
        f"{setting}: {launched} launched, {log.summarised()} counted, "
        f"{log.summarised('estimated')} estimated, the longest {longest_ns} ns"
    )
    assert log.summarised() + len(log.kernels) == launched
    assert log.summarised("untimed") == 0
    assert f"{log.summarised('estimated')} of them estimated" in run.messages[-1]
    if lab.gpu == "fake":  # Where every one of these kernels takes the same time.
        each_ns = log.of("recent")[0]["gpu_ns"]
        assert log.summarised("total_ns") == pytest.approx(log.summarised() * each_ns, rel=1e-4)


def test_a_program_that_launches_little_is_not_sampled(lab):
    run = lab.steps("launch=2 sleep=30 " * 20, env={"GPU_PROFILE_TRACE_SAMPLE": "5%"}).finish()
    assert (run.log.summarised(), run.log.summarised("estimated")) == (40, 0)


def start_a_rest(lab, script, **variables):
    """The script runs in it: at this share a rest lasts half a minute."""
    env = SUMMARY | {"GPU_PROFILE_TRACE_SAMPLE": "0.1%"} | variables
    run = lab.steps(f"alloc=4096 busy=100 sleep=200 {script} sync", env=env)
    run.wait_for_log(lambda log: log.summarised("estimated") > 0)
    return run.answer()


def run_during_a_rest(lab, script, **variables):
    return start_a_rest(lab, script, **variables).finish()


@pytest.mark.parametrize(
    ("script", "replays"),
    [
        (NEW_GRAPH + "replay=1", 1),
        (NEW_GRAPH + "replay=100", 100),
        (NEW_GRAPH + "replay=1 sync sleep=200 " * 5, 5),
        ((NEW_GRAPH + "replay=2 sync sleep=80 replay=3 sync ") * 12, 60),
    ],
    ids=["once", "in_a_burst", "now_and_then", "one_of_many"],
)
def test_a_graph_that_runs_only_while_sampling_rests_is_counted(lab, figure, script, replays):
    log = run_during_a_rest(lab, script).log
    counted, estimated = (log.summarised(key, name="wait_ns") for key in ("count", "estimated"))
    figure(f"graphs in a rest: {2 * replays} kernels ran, {counted} counted, {estimated} estimated")
    assert counted == 2 * replays
    assert log.summarised("total_ns", name="wait_ns") >= counted * 0.99e6
    assert "never_sampled" not in log.note_codes


def test_a_graph_that_was_traced_once_is_estimated_before_the_program_ends(lab):
    run = start_a_rest(lab, NEW_GRAPH + "replay=1 sync sleep=200 replay=100 sync sleep=99000")
    run.wait_for_log(lambda log: log.summarised(name="wait_ns") == 202)


def test_copies_that_no_sample_has_seen_are_counted_in_a_note_and_not_guessed_at(lab):
    log = run_during_a_rest(lab, "sleep=500 to_host=4096 sleep=100" + " to_host=4" * 9).log
    assert log.summarised(kind="copy") == 0
    (note,) = (note for note in log.notes if note["code"] == "copies_never_sampled")
    assert note["text"].startswith("10 copies")


def test_what_no_sample_has_seen_is_a_warning_on_stderr_and_in_the_report(lab):
    # The first graph takes all the time for which rests may be interrupted.
    run = run_during_a_rest(
        lab, f"capture slow=6000 end_capture replay=1 sync sleep=200 {NEW_GRAPH} replay=7"
    )
    assert any("7 launches of graphs are not in" in line for line in run.messages)
    assert "never_sampled" in [each["code"] for each in lab.report(run.log_path)["warnings"]]


@pytest.mark.parametrize("graph", [NEW_GRAPH, "capture end_capture "], ids=["filtered", "empty"])
def test_a_graph_with_no_work_that_is_asked_for_is_not_missed(lab, graph):
    script = graph + "replay=1 sync sleep=200 " * 3
    log = run_during_a_rest(lab, script, GPU_PROFILE_TRACE_KERNELS="empty").log
    assert {line["name"] for line in log.of("summary")} == {"empty"}
    assert "never_sampled" not in log.note_codes
