"""What the library learns from NCCL, by its plugin and by NVTX."""

import shutil

import pytest
from lab import wait_for

BOTH = {}
NVTX_ALONE = {"NCCL_PROFILER_PLUGIN": "none"}
PLUGIN_ALONE = {"NCCL_NVTX_DISABLE": 1}
EACH_WAY = pytest.mark.parametrize(
    "env", [BOTH, NVTX_ALONE, PLUGIN_ALONE], ids=["both", "nvtx", "plugin"]
)
WORLD, PAIR = "0000000000000001", "0000000000000002"


def run_like_nccl(lab, script, env=None):
    steps = ["init=1,4,3", "split=2,2,1", *script.split()]
    run = lab.run("like_nccl", *steps, env=env, loading="preload")
    if "no NVTX payloads" in run.stdout:
        pytest.skip("this toolkit has no NVTX payloads")
    return run


def calls(log, *keys):
    return [tuple(line.get(key) for key in keys) for line in log.of("collective")]


@EACH_WAY
def test_each_kernel_has_its_call_and_each_communicator_counts_its_own(lab, env):
    script = "AllReduce=1,8 AllGather=2,16 AllReduce=1,0 Broadcast=1,4,2 ReduceScatter=2,2"
    log = run_like_nccl(lab, script, env).log
    assert calls(log, "communicator", "op", "seq", "bytes", "per_member", "root") == [
        (WORLD, "all_reduce", 0, 32, None, None),
        (PAIR, "all_gather", 0, 64, True, None),
        (WORLD, "broadcast", 1, 16, None, 2),
        (PAIR, "reduce_scatter", 1, 8, True, None),
    ]
    keys = "id", "start_ns", "gpu_ns"
    assert calls(log, *keys) == [tuple(kernel[key] for key in keys) for kernel in log.kernels]
    members = [(line.get("size"), line.get("member")) for line in log.of("communicator")[:2]]
    assert members == [(4, 3), (None, None) if env is NVTX_ALONE else (2, 1)]


@EACH_WAY
def test_grouped_calls_share_their_kernel_by_their_bytes(lab, env):
    log = run_like_nccl(lab, "group AllReduce=1,3 group AllReduce=1,1 end end", env).log
    (kernel,) = log.kernels
    assert calls(log, "seq", "share", "id") == [(0, 0.75, kernel["id"]), (1, 0.25, kernel["id"])]


@EACH_WAY
def test_messages_to_every_member_are_an_all_to_all_and_those_to_a_neighbour_are_not(lab, env):
    every = " ".join(f"Send=1,{peer + 1},{peer} Recv=1,7,{peer}" for peer in range(4))
    log = run_like_nccl(lab, f"group {every} end group Send=1,2,2 Recv=1,2,2 end", env).log
    assert calls(log, "seq")[1] == (None if env is PLUGIN_ALONE else 1,)
    assert calls(log, "op", "bytes") == [("all_to_all", 40), ("send", 8), ("receive", 8)]
    assert calls(log, "peer")[1] == (None if env is PLUGIN_ALONE else 2,)


@pytest.mark.parametrize("env", [BOTH, NVTX_ALONE], ids=["both", "nvtx"])
def test_a_group_of_two_communicators_is_told_apart_or_left_unnamed(lab, env):
    run = run_like_nccl(lab, "group AllReduce=2,1 AllReduce=1,2 end AllReduce=1,3", env)
    grouped = [(PAIR, 0), (WORLD, 0)] if env is BOTH else []
    assert calls(run.log, "communicator", "seq") == [*grouped, (WORLD, 1)]
    missing = [each["code"] for each in lab.report(run.log_path)["missing"]]
    assert ("collectives" in missing) == (env is NVTX_ALONE)


@EACH_WAY
def test_each_replay_of_a_graph_has_the_call_that_was_captured(lab, env):
    script = "AllReduce=1,1 capture AllReduce=1,2 captured replay=2 AllReduce=1,3 replay=1"
    log = run_like_nccl(lab, script, env).log
    found = calls(log, "start_ns", "bytes", "seq", "replay")
    assert [call[1:] for call in sorted(found)] == [
        (4, 0, None),
        (8, 1, 0),
        (8, 1, 1),
        (12, 2, None),
        (8, 1, 2),
    ]


@pytest.mark.parametrize(
    "env", [{"GPU_PROFILE_LOG_DETAIL": "summary"}, {"GPU_PROFILE_TRACE_SAMPLE": "1%"}], ids=str
)
def test_a_log_of_summaries_keeps_the_totals_and_the_last_call(lab, env):
    run = run_like_nccl(lab, "AllReduce=1,8 " * 30 + "AllGather=2,16", env)
    rows = lab.report(run.log_path)["collectives"]
    assert sorted((row["op"], row["ranks"], row["bytes"], row["count"]) for row in rows) == [
        ("all_gather", 2, 128, 1),
        ("all_reduce", 4, 32, 30),
    ]
    assert run.log.of("collective") == []
    last = {line["communicator"]: line.get("seq") for line in run.log.of("communicator")}
    assert last == {WORLD: 29, PAIR: 0}


def test_a_rank_that_goes_quiet_says_how_far_it_came(lab):
    run_like_nccl(lab, "")
    steps = "init=1,4,3", "AllReduce=1,8", "Reduce=1,2", "sleep=25000"
    run = lab.start("like_nccl", *steps, loading="preload")
    wait_for(lambda: len(lab.files()) == 2)
    last = run.wait_for_log(lambda log: len(log.of("communicator")) == 2).of("communicator")[-1]
    assert (last["seq"], last["op"], last["bytes"]) == (1, "reduce", 8)


def test_calls_outside_a_window_are_still_counted(lab):
    run = run_like_nccl(lab, "AllReduce=1,8 AllReduce=1,8", {"GPU_PROFILE_TRACE_START": "off"})
    assert run.log.of("collective") == []
    assert run.log.of("communicator")[-1]["seq"] == 1


def test_a_child_does_not_take_its_parents_choice_of_plugin_for_the_users(lab):
    library = lab.environment("preload", {})["LD_PRELOAD"].split(":")[-1]
    env = {"NCCL_PROFILER_PLUGIN": f"/./.{library}"}
    assert "plugin: gpuprofile" in run_like_nccl(lab, "", env).stdout
    assert "plugin: none" in run_like_nccl(lab, "", env | {"NCCL_NET_PLUGIN": "theirs"}).stdout


def test_a_process_with_no_rank_takes_that_of_its_largest_communicator(lab):
    (process,) = lab.report(run_like_nccl(lab, "AllReduce=2,1").log_path)["processes"]
    assert (process["rank"], process["world_size"], process["rank_source"]) == (3, 4, "NCCL")


@pytest.mark.fake_only
@pytest.mark.parametrize(
    "site", ["nothing", "libnccl-profiler.so", "libnccl-net.so", "variable", "config", "off"]
)
def test_a_plugin_of_the_sites_keeps_its_place(lab, site):
    env = {"HOME": lab.folder, "LD_LIBRARY_PATH": lab.folder}
    if site.endswith(".so"):
        shutil.copy(lab.guest("bad_disk.so"), lab.folder / site)
    if site == "config":
        lab.write(".nccl.conf", "NCCL_PROFILER_PLUGIN=theirs\n")
    env |= {"variable": {"NCCL_PROFILER_PLUGIN": "theirs"}, "off": {"GPU_PROFILE": 0}}.get(site, {})
    run = run_like_nccl(lab, "AllReduce=1,8", env)
    assert ("plugin: gpuprofile" in run.stdout) == (site == "nothing")
    if site != "off":
        assert calls(run.log, "op", "bytes") == [("all_reduce", 32)]
