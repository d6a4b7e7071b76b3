"""One report for a job: each rank's time, the slow rank, the missing one, and the clocks."""

import random

import pytest
from command import gpuprofile, kernel, report
from ranks import ALL_REDUCE, EPOCH_NS, MS, blamed, findings, steps, write_rank

SEND_RECV = "ncclDevKernel_SendRecv"
ALL_GATHER = "ncclDevKernel_AllGather_RING_LL"


def summary(name, count, each_ns, **keys):
    times = {"count": count, "total_ns": count * each_ns, "histogram": [each_ns, count]}
    return {"type": "summary", "kind": "kernel", "name": name, **times, **keys}


def stuck(name=ALL_REDUCE):
    return {"type": "unfinished", "name": name, "id": 999, "reason": "stalled"}


def times_of(process):
    return [process[key] for key in ("compute_ns", "communication_ns", "overlap_ns", "idle_ns")]


def test_a_ranks_time_is_compute_communication_their_overlap_and_idle():
    work = [
        kernel("a", 0, 60),
        kernel("b", 40, 60),
        kernel(ALL_REDUCE, 70, 80),
        kernel("a", 200, 5),
    ]
    write_rank(0, work, size=1)
    assert times_of(report("logs")["processes"][0]) == [105, 80, 30, 50]


def test_the_four_times_match_a_count_of_nanoseconds_in_any_order_of_lines():
    draw = random.Random(1)
    work = [
        kernel(draw.choice(["k", ALL_REDUCE]), draw.randrange(2000), draw.randrange(1, 40))
        for _ in range(100)
    ]
    covered = {"k": set(), ALL_REDUCE: set()}
    for line in work:
        covered[line["name"]].update(range(line["start_ns"], line["start_ns"] + line["gpu_ns"]))
    compute, talk = covered.values()
    idle = max(compute | talk) + 1 - min(compute | talk) - len(compute | talk)
    write_rank(0, work, size=1)
    expected = [len(compute), len(talk), len(compute & talk), idle]
    assert times_of(report("logs")["processes"][0]) == expected


@pytest.mark.parametrize(
    ("name", "communicates"),
    [
        ("ncclKernel_SendRecv", True),
        ("allreduce", True),
        ("MPIAllGather", True),
        ("SmallReduce", False),
        ("sync", False),
    ],
)
def test_communication_is_told_by_the_kernels_name(name, communicates):
    write_rank(0, [kernel(name, 0, 10)], size=1)
    assert report("logs")["processes"][0]["communication_ns"] == 10 * communicates


def test_a_rank_whose_launches_have_no_start_has_no_times():
    write_rank(0, [kernel("k", None, 10)], size=1)
    (only,) = report("logs")["processes"]
    assert (only["busy_ns"], *times_of(only), only["kernel_ns"]) == (*[None] * 5, 10)


def test_the_slow_rank_is_named_and_those_that_wait_for_it_are_not():
    for rank in range(4):
        write_rank(rank, steps(1_100_000 if rank == 2 else MS))
    (found,) = findings()
    assert (found["code"], found["rank"], found["job"]) == ("straggler", 2, "88")
    assert (found["kernel"], found["at_stake_ns"]) == ("gemm", MS)
    assert "10.0% longer" in found["text"]


def test_a_straggler_is_found_in_summaries_with_no_collective():
    for rank in range(3):
        write_rank(rank, [summary("gemm", 500, 2 * MS if rank == 1 else MS)], size=3)
    assert blamed() == [("straggler", 1)]


def test_a_rank_with_extra_kernels_is_still_compared_but_not_on_them():
    checkpoint = [kernel("save", 30 * MS, 2 * MS)]
    for rank in range(1, 4):
        write_rank(rank, steps())
    write_rank(0, [*steps(), *checkpoint])
    assert blamed() == []
    write_rank(0, [*steps(1_200_000), *checkpoint])
    assert blamed() == [("straggler", 0)]


def test_ranks_with_larger_grids_that_the_rest_wait_for_have_more_work():
    for rank in range(6):
        size = 3 if rank >= 4 else 2
        write_rank(rank, steps(size * MS // 2, grid=[size, 1, 1]), size=6)
    assert blamed() == [("straggler", 4), ("straggler", 5)]
    assert "Share the work out evenly" in findings()[0]["text"]


@pytest.mark.parametrize("last_stage", [[6, 7], [7]])
def test_a_pipelines_heavier_stage_is_no_straggler_but_a_slow_rank_in_a_stage_is(last_stage):
    for rank in range(8):
        size = 3 if rank in last_stage else 2
        write_rank(rank, steps(size * MS // 2, wait=SEND_RECV, grid=[size, 1, 1]), size=8)
    assert blamed() == []
    write_rank(1, steps(1_200_000, wait=SEND_RECV, grid=[2, 1, 1]), size=8)
    assert blamed() == [("straggler", 1)]


def test_a_pipelines_summaries_are_compared_by_their_grids():
    for rank, (each_ms, blocks) in enumerate([(2, 2), (3, 2), (2, 2), (3, 3)]):
        gemm = summary("gemm", 500, each_ms * MS, max_blocks=blocks)
        write_rank(rank, [gemm, summary(SEND_RECV, 500, MS)])
    assert blamed() == [("straggler", 1)]


@pytest.mark.parametrize(("size", "slow"), [(4, 2), (2, 0), (2, 1)])
def test_a_slow_rank_that_was_killed_before_the_last_kernel_is_named(size, slow):
    for rank in range(size):
        write_rank(rank, [*steps(count=50), kernel("norm", 200 * MS)], size=size)
    write_rank(slow, steps(1_500_000, count=40), size=size, ended=False)
    assert sorted(blamed()) == [("cut_off", slow), ("straggler", slow)]


def test_two_slow_ranks_that_share_a_small_kernel_of_their_own_are_named():
    for rank in range(8):
        work = [*steps(1_500_000), kernel("argmax", 30 * MS)] if rank in (4, 5) else steps()
        write_rank(rank, work, size=8)
    assert blamed() == [("straggler", 4), ("straggler", 5)]


def test_one_slow_launch_makes_no_straggler():
    for rank in range(4):
        write_rank(rank, [*steps(), kernel("gemm", 30 * MS, 9 * MS if rank == 1 else MS)])
    assert blamed() == []


def test_a_missing_rank_and_one_that_was_cut_off_early_are_named_as_such():
    write_rank(0, steps())
    write_rank(1, steps())
    write_rank(3, steps(count=6), ended=False)
    assert blamed() == [("missing_rank", 2), ("cut_off", 3)]


def test_a_batch_script_that_is_one_task_of_many_allowed_misses_no_rank():
    write_rank(0, steps(), size=None, rank_source="SLURM_PROCID")
    assert blamed() == []


def test_very_many_missing_ranks_share_one_finding():
    for rank in (0, 5):
        write_rank(rank, steps(), size=2**63 - 1)
    (found,) = findings()
    assert f"ranks 1-4, 6-{2**63 - 2} " in found["text"]


def test_equal_ranks_are_never_merged_and_their_source_is_named():
    for pid in range(4):
        write_rank(0, steps(), proc=f"w{pid}", pid=pid, rank_source="SLURM_PROCID", job_step="0")
    result = report("logs")
    assert [(each["rank"], each["launches"]) for each in result["processes"]] == [(0, 20)] * 4
    assert len(result["runs"]) == 1
    assert "inherited SLURM_PROCID" in findings()[0]["text"]


@pytest.mark.parametrize(
    ("last_lines", "last_act"),
    [([], "It last ran load in range input"), ([stuck("spin")], "launch of spin did not end")],
)
def test_the_rank_that_never_arrived_is_named_with_what_it_last_did(last_lines, last_act):
    for rank in (0, 1, 3):
        write_rank(rank, [*steps(), stuck()])
    write_rank(2, [*steps(), kernel("load", 21 * MS, 10, ranges=["input"]), *last_lines])
    (found,) = findings()
    assert (found["code"], found["rank"], found["kernel"]) == ("never_arrived", 2, ALL_REDUCE)
    assert "3 ranks wait" in found["text"]
    assert last_act in found["text"]


def test_a_rank_that_got_through_the_collective_or_has_no_part_in_it_is_not_blamed():
    for rank in (0, 1):
        write_rank(rank, [*steps(), stuck()])
    write_rank(2, steps(count=11))
    write_rank(3, [kernel("serve")])
    assert blamed() == []


def test_a_pipelines_middle_rank_is_named_though_it_has_exchanged_more_than_the_ends():
    for rank in (0, 2):
        write_rank(rank, [*steps(wait=SEND_RECV), stuck(SEND_RECV)], size=3)
    write_rank(1, steps(count=20, wait=SEND_RECV), size=3)
    assert blamed() == [("never_arrived", 1)]


def test_a_rank_that_waits_in_another_collective_is_blamed_only_if_all_ranks_wait():
    work = [*steps(), *steps(wait=ALL_GATHER)]
    for rank, last in enumerate([[stuck(ALL_GATHER)], [], [stuck()], [stuck()]]):
        write_rank(rank, work + last)
    assert blamed() == [("never_arrived", 1)]
    write_rank(1, [*work, stuck()])
    assert blamed() == [("never_arrived", 0)]
    assert "Every rank is in a collective" in findings()[0]["text"]


@pytest.mark.parametrize("parents_source", ["SLURM_PROCID", "RANK"])
def test_a_parent_that_claims_a_rank_and_launched_nothing_is_not_blamed(parents_source):
    for rank in range(4):
        write_rank(rank, [kernel("load") if rank == 2 else stuck()], rank_source="RANK", pid=7)
        write_rank(rank, [], proc=f"parent{rank}", rank_source=parents_source, pid=6)
    (found,) = findings()
    assert "rank 2 of job 88 (pid 7" in found["text"]


@pytest.mark.parametrize("key", ["job", "job_step", "restarts"])
def test_ranks_of_another_job_step_or_restart_neither_fill_a_gap_nor_set_the_pace(key):
    first, second = (0, 1) if key == "restarts" else ("1", "2")
    for rank in range(4):
        write_rank(rank, steps(), proc=f"a{rank}", **{key: first})
    for rank in (0, 1, 3):
        write_rank(rank, steps(1_500_000), proc=f"b{rank}", **{key: second})
    assert blamed() == [("missing_rank", 2)]
    assert [run["processes"] for run in report("logs")["runs"]] == [4, 3]


def test_two_launches_with_no_job_id_are_told_apart_by_time():
    for rank in range(4):
        write_rank(rank, steps(), proc=f"a{rank}", job=None)
    for rank in (0, 1, 3):
        write_rank(rank, steps(1_500_000), proc=f"b{rank}", job=None, epoch_ns=EPOCH_NS + 10**10)
    assert blamed() == [("missing_rank", 2)]


def test_two_launches_with_no_job_id_that_ran_at_once_are_said_not_to_be_compared():
    for rank in range(4):
        write_rank(rank, [*steps(), stuck()], proc=f"a{rank}", job=None, size=None)
    for rank in range(3):
        write_rank(rank, steps(1_500_000), proc=f"b{rank}", job=None, size=None)
    assert blamed() == []
    assert "GPU_PROFILE_JOB" in gpuprofile("report", "logs").stdout
    assert "one or more runs" in gpuprofile("report", "--by", "job", "logs").stdout


def test_the_offset_between_hosts_is_estimated_from_collectives():
    write_rank(0, steps(), size=2, host="a")
    # It started 5 ms earlier, by a clock that is 3 s ahead.
    early = [{**line, "start_ns": line["start_ns"] + 5 * MS} for line in steps()]
    write_rank(1, early, size=2, host="b", epoch_ns=EPOCH_NS + 2995 * MS)
    (run,) = report("logs")["runs"]
    assert run["clocks"][1] == {"host": "b", "offset_ns": 3000 * MS, "error_ns": 0}
    assert "b is 3.00 s ahead of that of a" in " ".join(gpuprofile("report", "logs").stdout.split())


@pytest.mark.parametrize(
    "work",
    [[kernel("gemm")], list(steps(count=9)), [*steps(), kernel("ncclDevKernel_SendRecv")]],
    ids=["no collective", "other collectives", "a pipeline"],
)
def test_the_offset_is_said_to_be_unknown_where_collectives_cannot_be_paired(work):
    write_rank(0, steps(), size=2, host="a")
    write_rank(1, work, size=2, host="b")
    assert report("logs")["runs"][0]["clocks"][1]["offset_ns"] is None
    assert "is unknown" in " ".join(gpuprofile("report", "logs").stdout.split())


def test_a_table_too_short_for_all_ranks_shows_those_that_compute_longest():
    for rank in range(20):
        write_rank(rank, steps(1_500_000 if rank == 19 else MS), size=20)
    text = gpuprofile("report", "--by", "rank", "--top", "2", "logs").stdout
    assert text.partition("\nRanks")[2].splitlines()[1].startswith("  rank 19 ")
    assert "and 18 more" in text


def test_a_sampled_log_is_marked_as_an_estimate_and_its_overlap_is_unknown():
    busy = {"type": "interval", "start_ns": 0, "span_ns": 1000, "busy_ns": 800, "estimated": True}
    work = [summary("gemm", 10, 60, estimated=9), summary(ALL_REDUCE, 10, 30), busy]
    write_rank(0, work, size=1)
    result = report("logs")
    assert (result["estimated"], result["processes"][0]["estimated"]) == (True, True)
    assert times_of(result["processes"][0]) == [600, 300, None, 200]
    text = gpuprofile("report", "logs").stdout
    for marked in ("are estimates", "GPU busy ~800 ns", "~80.0%", "Idle ~200 ns"):
        assert marked in text
    write_rank(0, steps(), size=1)
    assert report("logs")["estimated"] is False
