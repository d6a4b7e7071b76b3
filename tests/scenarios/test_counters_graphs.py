"""A graph's kernels are counted like any others, and the graph does what it would have done."""

import pytest
from counted import (
    BLOCKS_COUNTER,
    assert_added,
    counting,
    either_replay,
    reasons,
    values,
)

# The `graph` case: kernels of these many blocks, launched 3 times.
GRIDS = [1, 15, 7]


def nodes_of(run, kind):
    return [
        (line["id"], line["graph"], line["node"]) for line in run.log.of(kind) if "graph" in line
    ]


@either_replay
def test_each_node_is_counted_and_logged_once(lab, extra):
    run = lab.run("counters", "graph", env=counting(BLOCKS_COUNTER, "gld_request", *extra))
    assert values(run) == run.log.grids == GRIDS * 3
    assert values(run, "gld_request") == [1, 15, 14] * 3
    assert len(set(nodes_of(run, "memset"))) == len(set(nodes_of(run, "copy"))) == 3
    assert "uncounted_capture" not in run.log.note_codes
    assert_added(run, 9)


@either_replay
def test_nodes_have_the_same_ids_whether_they_are_counted_or_not(lab, extra):
    run = lab.run("counters", "graph", env=counting(BLOCKS_COUNTER, *extra, launches="first 1"))
    assert values(run) == GRIDS + [None] * 6
    for kind, places in (("kernel", [0, 2, 3]), ("memset", [1]), ("copy", [4])):
        assert [node for _, _, node in sorted(nodes_of(run, kind))] == places * 3
    assert len({(kernel["graph"], kernel["stream"]) for kernel in run.log.kernels}) == 1
    assert_added(run, 9)


def test_of_whole_graphs_only_the_uncounted_launches_have_a_line(lab):
    env = counting(BLOCKS_COUNTER, launches="first 1") | {"GPU_PROFILE_TRACE_GRAPHS": "whole"}
    run = lab.run("counters", "graph", env=env)
    assert values(run) == GRIDS
    assert [line["graph"] for line in run.log.of("graph")] == [run.log.kernels[0]["graph"]] * 2
    copies = [line for line in run.log.of("copy") if "graph" in line]
    (memset,) = (line for line in run.log.of("memset") if "graph" in line)
    assert [(copy["node"], copy["bytes"]) for copy in copies] == [(4, memset["bytes"])]
    assert run.log.end["lost"] == 0


@either_replay
def test_nodes_that_are_not_chosen_still_run_and_are_timed(lab, extra):
    run = lab.run("counters", "mixed_graph", env=counting(BLOCKS_COUNTER, *extra, kernels="empty"))
    assert values(run) == [None, 2, None]
    assert run.log.grids == [1, 2, 3]
    assert [kernel["node"] for kernel in run.log.kernels] == [0, 1, 3]
    assert_added(run, 1)


@either_replay
def test_nothing_is_counted_during_a_capture(lab, extra):
    run = lab.run("counters", "beside_graph", env=counting(BLOCKS_COUNTER, *extra))
    assert run.log.grids == [1, 2, 3, 100, 4, 100]
    assert values(run) == [1, None, 3, 100, 4, 100]
    assert reasons(run) == [None, "capture", None, None, None, None]
    assert run.log.note_codes.count("uncounted_capture") == 1


def test_a_graph_that_was_changed_runs_as_changed(lab):
    run = lab.run("counters", "updated_graph", env=counting(BLOCKS_COUNTER))
    assert run.log.grids == [1, 2]
    assert values(run) == [1, None]
    assert reasons(run) == [None, "graph"]
    assert "was changed after it was instantiated" in run.stderr


def test_a_graph_that_waits_for_the_host_is_left_whole(lab):
    run = lab.run("counters", "graph_waits_for_host", env=counting(BLOCKS_COUNTER))
    assert reasons(run) == ["communicates"] * 2
    assert run.log.kernels[1]["gpu_ns"] < 4e9


@pytest.mark.real_only
def test_nodes_run_in_the_order_of_their_edges(lab):
    run = lab.run("relocatable", "branches", env=counting(BLOCKS_COUNTER))
    assert run.stdout == "11\n"
    assert values(run) == [2, 3, 1]


@pytest.mark.fake_only
@pytest.mark.parametrize(
    "function",
    ["cuGraphClone", "cuGraphGetEdges_v2", "cuGraphAddMemcpyNode", "cuptiRangeProfilerStart"],
)
def test_a_failing_call_costs_only_the_counters(lab, function):
    run = lab.run("counters", "graph", env=counting(BLOCKS_COUNTER) | {"FAKE_CUDA_FAIL": function})
    assert run.log.grids == GRIDS * 3
    assert values(run) == [None] * 9
    assert None not in reasons(run)
    assert run.stderr.count(f"{function} returned 999") == 1


@pytest.mark.fake_only
def test_a_node_that_cannot_be_launched_fails_the_graphs_launch(lab):
    env = counting(BLOCKS_COUNTER) | {"FAKE_CUDA_FAIL": "cuLaunchKernelEx=1@2"}
    run = lab.run("counters", "graph", env=env, status=3)
    assert "graph_node_failed" in run.log.note_codes
