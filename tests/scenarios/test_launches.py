"""Every launch is logged once, with its time, however the program makes it."""

import time
from collections import Counter
from itertools import pairwise

import pytest
from logs import Log, parse_json

MS = 1_000_000


@pytest.mark.parametrize("loading", ["injection", "preload"])
@pytest.mark.parametrize(
    ("arguments", "launched"),
    [
        (["launch", 10_000], 10_000),
        (["threads", 1000], 8 * 1000),
        (["graph", 100, 50], 100 * 50),
        (["no_synchronize", 20], 2 + 20),
    ],
    ids=["plain", "threads", "graph", "no_synchronize"],
)
def test_there_are_as_many_timed_kernels_as_launches(lab, figure, loading, arguments, launched):
    run = lab.run("cases", *arguments, loading=loading)
    timed = len(run.log.timed_kernels)
    figure(f"{arguments[0]}, by {loading}: {launched} launched, {timed} logged with times")
    assert timed == len(run.log.kernels) == launched
    assert run.log.end["lost"] == 0
    assert run.log.notes == []
    assert run.stdout == "done\n"
    assert run.stderr == f"gpuprofile: {launched} kernels logged in {run.log_path.name}\n"


@pytest.mark.alone
def test_a_kernel_that_waits_50_ms_is_logged_within_1_percent(lab, figure):
    kernel = lab.run("cases", "wait", 50).log.only("kernel")
    figure(f"a wait of 50 ms by the GPU's timer: logged as {kernel['gpu_ns'] / MS:.4f} ms")
    assert kernel["name"] == "wait_ns"
    assert kernel["gpu_ns"] == pytest.approx(50 * MS, rel=0.01)


def test_times_count_from_the_epoch_and_follow_the_order_of_events(lab):
    before = time.time_ns()
    run = lab.run("cases", "launch", 100)
    after = time.time_ns()
    assert before < run.log.process["epoch_ns"] < after - run.log.end["time_ns"]
    # The GPU's clock is mapped onto the host's, with an error of its own.
    slack = 0 if lab.gpu == "fake" else MS
    for kernel in run.log.kernels:
        assert 0 < kernel["launch_ns"] < kernel["start_ns"] + slack
        assert kernel["start_ns"] + kernel["gpu_ns"] < run.log.end["time_ns"] + slack
    for one, following in pairwise(run.log.kernels):
        assert one["launch_ns"] < one["launch_ns"] + one["cpu_ns"] <= following["launch_ns"]
        assert one["start_ns"] < following["start_ns"]


def test_a_launch_has_its_shape_and_resources(lab):
    run = lab.run("cases", "shapes")
    shaped, one_warp, large_smem = run.log.kernels
    assert (shaped["grid"], shaped["block"]) == ([5, 3, 2], [32, 4, 2])
    assert (shaped["smem_static"], shaped["smem_dynamic"]) == (0, 128)
    assert (shaped["name"], shaped["thread"], shaped["device"]) == ("empty", run.pid, 0)
    assert 0 < shaped["regs"] <= 32
    symbol = run.log.only("symbol")
    assert (symbol["mangled"], symbol["signature"]) == ("_Z5emptyv", "empty()")
    assert shaped["occupancy"] == 1
    if run.log.of("device")[0]["cc"] == "9.0":
        # An SM holds 64 warps, 32 blocks and 228 KiB, which is three blocks of 61 KiB.
        assert one_warp["occupancy"] == 32 / 64
        assert large_smem["occupancy"] == 3 * 8 / 64


def test_each_launch_names_the_thread_and_stream_that_made_it(lab):
    kernels = lab.run("cases", "threads", 200).log.kernels
    origins = Counter((line["grid"][0], line["thread"], line["stream"]) for line in kernels)
    assert list(origins.values()) == [200] * 8
    assert [len(set(column)) for column in zip(*origins, strict=True)] == [8, 8, 8]
    assert len({line["id"] for line in kernels}) == 8 * 200


@pytest.mark.parametrize(
    ("case", "name", "grids"),
    [("variants", "empty", [1, 2, 3, 4]), ("driver_variants", "from_ptx", [1, 2, 3])],
)
def test_plain_extended_and_cooperative_launches_are_joined_to_their_calls(lab, case, name, grids):
    run = lab.run("cases", case)
    assert run.log.grids == grids
    assert {(line["name"], line["thread"]) for line in run.log.kernels} == {(name, run.pid)}


def test_per_thread_default_streams_are_told_apart(lab):
    log = lab.run("cases", "per_thread").log
    assert sorted(log.grids) == [1, 1, 2, 2, 3, 3]
    assert list(Counter((k["thread"], k["stream"]) for k in log.kernels).values()) == [3, 3]
    assert len({kernel["stream"] for kernel in log.kernels}) == 2


def test_a_refused_launch_leaves_no_kernel(lab):
    run = lab.run("cases", "invalid_launch")
    assert run.stdout == "refused: 1\ndone\n"
    assert [kernel["grid"][0] for kernel in run.log.kernels] == [1, 3]


def test_a_graphs_nodes_share_their_launchs_id_and_keep_their_own_numbers(lab):
    run = lab.run("cases", "graph", 4, 3)
    kernels = run.log.kernels
    assert run.log.grids == [1, 2, 3, 4] * 3
    assert (
        list(Counter((k["id"], k["launch_ns"], k["thread"]) for k in kernels).values()) == [4] * 3
    )
    assert len({kernel["graph"] for kernel in kernels}) == 1
    nodes = [kernel["node"] for kernel in kernels]
    assert len(set(nodes)) == 4
    assert nodes == nodes[:4] * 3


@pytest.mark.parametrize(
    ("script", "launched"),
    [
        ("capture launch=40000 end_capture replay=3 sync", 120_000),
        ("stream=1 launch=1 stream=0 hang stream=1 launch=60000 sync_stream release sync", 60_002),
    ],
    ids=["one_graph", "behind_a_kernel"],
)
def test_more_launches_than_cuptis_buffers_of_times_hold_are_all_timed(
    lab, figure, script, launched
):
    log = lab.steps(script).finish().log
    longest_s = max(kernel["gpu_ns"] for kernel in log.timed_kernels) / 1e9
    figure(f"`steps {script}`: {len(log.timed_kernels)} timed, the longest {longest_s:.2g} s")
    assert len({(k["id"], k.get("node")) for k in log.timed_kernels}) == launched
    assert (log.end["lost"], log.note_codes) == (0, [])


def test_a_graph_made_before_tracing_began_is_logged_node_by_node(lab):
    run = lab.run("cases", "graph_before_start", 5, 3, env={"GPU_PROFILE_TRACE_START": "off"})
    assert run.log.grids == [1, 2, 3, 4, 5] * 3


def test_a_graphs_copies_and_memsets_are_nodes_too(lab):
    log = lab.run("cases", "mixed_graph").log
    # A driver may run a graph's memset or copy as a kernel of its own.
    nodes = log.of("memset") + log.kernels + log.of("copy")
    assert len({(node["id"], node["graph"]) for node in nodes}) == 1
    assert len({node["node"] for node in nodes}) == 3


def test_a_capture_survives_flushes_and_its_launches_count_only_when_replayed(lab):
    log = lab.run("cases", "slow_capture").log
    assert [(k["grid"][0], "graph" in k) for k in log.kernels] == [(1, False), (2, True), (3, True)]


def test_names_are_right_after_modules_are_unloaded(lab):
    env = {"GPU_PROFILE_LOG_FLUSH": "20ms", "FAKE_CUDA_STALE_NAMES": 1}
    log = lab.run("cases", "reload", 300, env=env).log
    named = [(kernel["name"], kernel["grid"][0]) for kernel in log.timed_kernels]
    assert named == [(f"kernel_{i}", i) for i in range(1, 301)]


def test_work_behind_a_kernel_that_still_runs_keeps_its_times_and_is_logged_once(lab):
    run = lab.start("cases", "overtake", 500, env={"GPU_PROFILE_LOG": "log.jsonl"})
    run.wait_until_ready()
    lab.wait_for_kernels("log.jsonl", 1)
    run.answer().finish()
    names = Counter(kernel["name"] for kernel in lab.log("log.jsonl").timed_kernels)
    assert names == {"empty": 1 + 500, "wait_for_flag": 1}


@pytest.mark.fake_only
def test_kernels_that_ended_before_a_fault_keep_their_times(lab):
    run = lab.run("cases", "fault", 20, status=3)
    assert [kernel["name"] for kernel in run.log.timed_kernels] == ["empty"] * 20


@pytest.mark.parametrize("mode", ["empty", "threads", "graph"])
def test_a_storm_loses_nothing(lab, mode):
    run = lab.run("storm", mode, 30_000)
    log = Log(run.log_path)
    assert len(log.timed_kernels) == parse_json(run.stdout)["kernels"] == log.end["kernels"]
    assert log.end["lost"] == 0
