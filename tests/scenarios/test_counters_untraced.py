"""From 13.2 on, CUPTI cannot count in a process that has traced. On a GPU, name one in --cupti."""

import pytest
from counted import (
    BLOCKS_COUNTER,
    MANY_PASSES,
    assert_added,
    counting,
    cupti,
    either_replay,
    values,
)

COUNTING = counting(BLOCKS_COUNTER)


@pytest.fixture
def release(lab):
    """The variables that choose such a CUPTI."""
    if lab.gpu == "fake":
        return cupti("13.2")
    if lab.cupti is None:
        pytest.skip("no --cupti")
    run = lab.run("counters", "shapes")
    version = tuple(map(int, run.log.process["cupti_version"].split(".")))
    run.log_path.unlink()
    if version < (13, 2):
        pytest.skip("this CUPTI can count beside tracing")
    return {}


@either_replay
def test_counts_are_exact_between_copies(lab, release, extra):
    run = lab.run("counters", "between_copies", env=release | counting(BLOCKS_COUNTER, *extra))
    assert values(run) == run.log.grids == [1, 2, 3, 4]
    assert len(run.log.timed_kernels) == 4
    assert run.log.note_codes == ["counted_launches_only"]
    assert "CUPTI 13." in run.stderr
    assert run.log.end["lost"] == 0


@either_replay
def test_other_launches_are_lost_and_their_time_is_unknown(lab, release, extra):
    env = release | counting(BLOCKS_COUNTER, *extra, kernels="!empty")
    run = lab.run("counters", "mixed", env=env)
    assert values(run) == run.log.grids == [1, 2, 3]
    assert run.log.end["lost"] == 6
    assert "records_missing" not in run.log.note_codes
    report = lab.report(run.log_path)
    assert [each["cause"] for each in report["idle"]] == ["unknown"]
    assert "counted_only" in [each["code"] for each in report["missing"]]


@pytest.mark.parametrize("graphs", ["nodes", "whole"])
def test_each_node_of_a_graph_is_counted(lab, release, graphs):
    run = lab.run(
        "counters", "graph", env=release | COUNTING | {"GPU_PROFILE_TRACE_GRAPHS": graphs}
    )
    assert values(run) == run.log.grids == [1, 15, 7] * 3
    assert_added(run, 9)


def test_graphs_that_are_not_counted_are_lost_launch_by_launch(lab, release):
    run = lab.run("counters", "graph", env=release | counting(BLOCKS_COUNTER, launches="first 1"))
    assert values(run) == [1, 15, 7]
    assert run.log.end["lost"] == 2
    assert_added(run, 9)


def test_the_other_kernels_of_a_counted_graph_are_lost(lab, release):
    run = lab.run(
        "counters", "mixed_graph", env=release | counting(BLOCKS_COUNTER, kernels="empty")
    )
    assert values(run) == [2]
    assert run.log.end["lost"] == 2


def test_a_fault_hides_no_loss(lab, release):
    env = release | counting(BLOCKS_COUNTER, kernels="empty", launches="first 1")
    run = lab.run("steps", "launch=3", "sync", "launch=5", "fault", "sync", env=env, status=None)
    assert (run.log.end["kernels"], run.log.end["lost"]) == (1, 8)


def test_a_budget_gives_a_whole_trace_and_says_why_no_counters(lab, release):
    env = release | counting(BLOCKS_COUNTER, launches="budget 2%")
    run = lab.run("counters", "between_copies", env=env)
    assert len(run.log.timed_kernels) == 4
    assert len(run.log.of("copy")) == 5
    assert run.log.note_codes == ["budget_needs_tracing"]


def test_a_window_that_opens_starts_no_tracing(lab, release):
    run = lab.run("cases", "windows", env=release | COUNTING | {"GPU_PROFILE_TRACE_START": "off"})
    assert values(run) == [2] * 5 + [4] * 5


@pytest.mark.parametrize(("case", "kernels"), [("shapes", 3), ("graph", 9)])
@pytest.mark.parametrize(
    "hindrance",
    [
        counting("no_such_counter"),
        counting(MANY_PASSES, replay="never"),
        pytest.param(
            COUNTING | {"FAKE_CUDA_FAIL": "cuptiRangeProfilerEnable=35"},
            marks=pytest.mark.fake_only,
        ),
    ],
    ids=["wrong_name", "no_replay", "no_permission"],
)
def test_every_launch_is_traced_if_counting_cannot_begin(lab, release, hindrance, case, kernels):
    run = lab.run("counters", case, env=release | hindrance)
    assert len(run.log.timed_kernels) == kernels
    assert values(run) == [None] * kernels
    assert run.log.end["lost"] == 0
    assert run.log.of("unseen") == []


def test_tracing_begins_once_the_log_has_no_room_for_counters(lab, release):
    env = release | COUNTING | {"GPU_PROFILE_LOG_MAX_SIZE": "1KiB", "GPU_PROFILE_LOG_FLUSH": "20ms"}
    run = lab.start("steps", "launch=20", "sync", "ask", "launch=1000", "sync", env=env)
    run.wait_until_ready().wait_for_log(lambda log: "counting_stopped" in log.note_codes)
    end = run.answer().finish().log.end
    assert (end["kernels"], end["lost"]) == (1020, 0)


@pytest.mark.fake_only
def test_each_gpu_is_counted(lab, release):
    run = lab.run("cases", "every_device", env=release | COUNTING | {"FAKE_CUDA_DEVICES": 3})
    assert values(run) == run.log.grids
    assert sorted(kernel["device"] for kernel in run.log.timed_kernels) == [0, 1, 1, 2, 2, 2]
