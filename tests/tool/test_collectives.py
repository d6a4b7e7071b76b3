"""The report on ranks whose logs identify their collectives."""

import pytest
from command import gpuprofile, kernel, report
from ranks import ALL_REDUCE, MS, write_rank


def member(name, members, rank, **progress):
    return {"type": "communicator", "communicator": name, "size": len(members)} | {
        "member": members.index(rank),
        **progress,
    }


def call(name, seq, launch, **keys):
    line = {"type": "collective", "communicator": name, "op": "all_reduce", "bytes": 4096}
    return line | {"seq": seq, "id": launch, **keys}


def ended(name, seq, start_ns=0, gpu_ns=MS, **keys):
    times = {"start_ns": start_ns, "gpu_ns": gpu_ns}
    return [kernel(ALL_REDUCE, id=seq, **times), call(name, seq, seq, **times, **keys)]


def stuck(name, seq, **keys):
    line = {"type": "unfinished", "name": ALL_REDUCE, "id": 99, "reason": "stalled"}
    return [line | {"launch_ns": 5 * MS}, call(name, seq, 99, **keys)]


def causes():
    return [each for each in report("logs")["findings"] if "follows_from" not in each]


@pytest.mark.parametrize(
    ("op", "per_member", "size", "factor"),
    [
        ("all_reduce", False, 10**6, 1.5),
        ("all_gather", True, 4 * 10**6, 0.75),
        ("reduce_scatter", True, 4 * 10**6, 0.75),
        ("all_to_all", True, 4 * 10**6, 0.75),
        ("broadcast", False, 10**6, 1),
    ],
)
def test_waiting_is_kept_out_of_the_bandwidth(op, per_member, size, factor):
    for rank in range(4):
        keys = {"op": op, "bytes": 10**6, "per_member": per_member}
        write_rank(rank, [member("w", range(4), rank), *ended("w", 0, 0, (rank + 1) * MS, **keys)])
    (row,) = report("logs")["collectives"]
    assert (row["op"], row["ranks"], row["bytes"], row["count"]) == (op, 4, size, 4)
    assert (row["total_ns"], row["wait_ns"]) == (10 * MS, 6 * MS)
    assert row["bus_bytes_per_second"] == pytest.approx(size * factor / 1e-3)


def test_without_a_members_log_waiting_is_unknown_and_the_report_says_why():
    for rank in range(3):
        write_rank(rank, [member("w", range(4), rank), *ended("w", 0)])
    result = report("logs")
    (row,) = result["collectives"]
    assert (row["count"], row["wait_ns"], row["bus_bytes_per_second"]) == (3, None, None)
    assert "unmatched" in [each["code"] for each in result["missing"]]


def test_two_jobs_with_one_communicator_id_are_not_matched_with_each_other():
    for job, size in (("1", 8), ("2", 16)):
        for rank in range(2):
            write_rank(rank, [member("w", [0, 1], rank), *ended("w", 0, bytes=size)], 2, job=job)
    result = report("logs")
    assert [row["matched"] for row in result["collectives"]] == [2, 2]
    assert result["findings"] == []


def write_chain():
    """Rank 0 waits for 1, which waits for 2, which waits for 3."""
    for rank in range(4):
        groups = {f"g{low}": [low, low + 1] for low in (rank - 1, rank) if 0 <= low < 3}
        records = [member(name, members, rank) for name, members in groups.items()]
        records += [line for name in groups for line in ended(name, 0)]
        write_rank(rank, records + (stuck(f"g{rank}", 1) if rank < 3 else []), ended=False)


def test_a_chain_of_groups_is_followed_to_its_root():
    write_chain()
    (finding,) = causes()
    assert (finding["code"], finding["rank"]) == ("never_arrived", 3)
    assert finding["text"].startswith(
        "Rank 2 waits in all_reduce of 4.00 KiB (number 1 of communicator g2), which rank 3 of job"
        " 88 (pid 42 on n17) never started, and that holds up 2 more ranks in other groups."
    )


def test_top_names_the_root_too():
    write_chain()
    assert "never_arrived  Rank 2 waits in all_reduce" in gpuprofile("top", "logs").stdout


def test_ranks_that_wait_for_each_other_in_two_groups_call_them_in_different_orders():
    for rank in range(4):
        records = [member(name, range(4), rank) for name in "ab"] + ended("a", 0) + ended("b", 0)
        write_rank(rank, records + stuck("b" if rank == 2 else "a", 1), ended=False)
    (finding,) = causes()
    assert (finding["code"], finding["rank"]) == ("mismatched_collective", 2)


@pytest.mark.parametrize("odd", [{"op": "reduce"}, {"bytes": 4100}], ids=str)
def test_a_disagreement_is_named_once_even_if_the_job_went_on(odd):
    for rank in range(4):
        records = [member("w", range(4), rank), *ended("w", 0)]
        for seq in (1, 2):
            records += ended("w", seq, seq * MS, **(odd if rank == 1 else {}))
        write_rank(rank, records)
    (finding,) = causes()
    assert (finding["code"], finding["rank"]) == ("mismatched_collective", 1)
    assert finding["text"].startswith("As number 1 of communicator w, rank 1")


def test_a_rank_that_lost_count_is_not_taken_to_disagree():
    lost = {"type": "note", "level": "warning", "code": "host_events_lost", "text": "lost"}
    for rank in range(2):
        write_rank(rank, [lost, member("w", [0, 1], rank), *ended("w", 0, bytes=rank + 1)], 2)
    assert causes() == []


def test_when_all_have_come_nobody_is_blamed():
    for rank in range(4):
        records = [member("w", range(4), rank), *ended("w", 0), *stuck("w", 1)]
        write_rank(rank, records, ended=False)
    assert {each["code"] for each in causes()} == {"stalled", "cut_off"}


def test_a_receiver_waits_for_its_sender_alone():
    for rank in range(4):
        records = [member("w", range(4), rank), *ended("w", 0)]
        waiting = stuck("w", 0, op="receive", member=2, peer=1) if rank == 2 else []
        write_rank(rank, records + waiting, ended=False)
    assert [(each["code"], each["rank"]) for each in causes()] == [("never_arrived", 1)]


def test_in_summaries_the_rank_with_the_fewest_calls_is_the_one_that_did_not_come():
    behind = {"type": "unfinished", "name": "adam", "reason": "stalled", "behind_untraced": True}
    for rank in range(4):
        last = {"time_ns": 9 * MS, "seq": 6 if rank == 3 else 9, "op": "all_reduce", "bytes": 8}
        records = [kernel(), member("w", range(4), rank, **last)]
        write_rank(rank, records + ([] if rank == 3 else [behind]), ended=False)
    (finding,) = causes()
    assert (finding["code"], finding["rank"]) == ("never_arrived", 3)
    assert "Ranks 0, 1 and 2 wait in a collective (number 7 of communicator w)" in finding["text"]


@pytest.mark.parametrize(
    "exchange",
    [
        "deep_ep::intranode::dispatch<8, 768>",
        "c10d::symmetric_memory::(anonymous namespace)::barrier_kernel",
        "userbuffers_fp16_sum",
        "moeA2ACombineKernel",
    ],
)
def test_waiting_in_a_librarys_exchange_does_not_hide_a_slow_expert(exchange):
    for rank in range(4):
        busy_ns = (12 if rank == 2 else 10) * MS
        records = [{"type": "symbol", "symbol": "s", "signature": f"void {exchange}(int*)"}]
        name = exchange.split("<")[0].split("::")[-1]
        for step in range(20):
            records += [kernel("gemm", step * 15 * MS, busy_ns)]
            records += [kernel(name, step * 15 * MS + busy_ns, 15 * MS - busy_ns, symbol="s")]
        write_rank(rank, records)
    assert [(each["rank"], each["cause"]) for each in causes()] == [(2, "gpu")]


@pytest.mark.parametrize(("late_steps", "named"), [({0, 7}, []), ({3, 7, 11, 15}, [(1, "host")])])
def test_a_host_is_a_straggler_if_it_is_late_more_than_twice(late_steps, named):
    for rank in range(4):
        records, now_ns = [], 0
        for step in range(20):
            late_ns = 30 * MS if step in late_steps else 0
            own_ns = late_ns if rank == 1 else 0
            records += [kernel("gemm", now_ns + own_ns, 10 * MS)]
            records += [kernel(ALL_REDUCE, now_ns + own_ns + 10 * MS, MS + late_ns - own_ns)]
            now_ns += 11 * MS + late_ns
        write_rank(rank, records)
    found = [each for each in causes() if each["code"] == "straggler"]
    assert [(each["rank"], each["cause"]) for each in found] == named


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([(None, None), (1, 4), (None, None), (None, None)], [0, 1, 2, 3]),
        ([(0, None), (1, 4), (2, 4), (3, 4)], [0, 1, 2, 3]),
        ([(0, None)] * 4, [0, 1, 2, 3]),
        ([(0, 2), (0, 2), (1, 2), (1, 2)], [0, 1, 2, 3]),
        ([(4, 8), (5, 8), (6, 8), (7, 8)], [4, 5, 6, 7]),
        ([(4, None), (5, None), (6, None), (7, None)], [4, 5, 6, 7]),
    ],
    ids=["two nodes of Lightning", "its parent", "a batch script", "a task a host", "kept", "PALS"],
)
def test_a_communicator_gives_the_ranks_where_the_launcher_did_not(given, expected):
    for number, (rank, size) in enumerate(given):
        write_rank(rank, [member("w", range(4), number), *ended("w", 0)], size, proc=f"p{number}")
    result = report("logs")
    assert [each["rank"] for each in result["processes"]] == expected
    assert len(result["runs"]) == 1


def test_a_rank_that_also_joins_another_programs_workers_keeps_its_own():
    for rank in range(2):
        wider = [member("sync", range(3), 0)] if rank == 0 else []
        write_rank(rank, [member("w", [0, 1], rank), *wider, *ended("w", 0)], 2)
    assert [each["world_size"] for each in report("logs")["processes"]] == [2, 2]


def test_groups_that_never_communicate_are_not_compared():
    for rank in range(6):
        name, busy_ns = f"pair{rank // 2}", (3 if rank >= 4 else 2) * MS
        records = [member(name, [rank & ~1, rank | 1], rank)]
        for step in range(20):
            records += [kernel("gemm", step * 4 * MS, busy_ns, grid=[busy_ns // MS, 1, 1])]
            records += ended(name, step, step * 4 * MS + busy_ns, 4 * MS - busy_ns)
        write_rank(rank, records, 6)
    assert causes() == []


def test_a_groups_further_kernel_counts_in_full():
    for rank in range(2):
        grouped = [call("w", seq, 0, start_ns=0, gpu_ns=MS, share=0.5) for seq in (0, 1)]
        further = call("w", 0, 1, start_ns=MS, gpu_ns=10 * MS, continued=True)
        write_rank(rank, [member("w", [0, 1], rank), kernel(), *grouped, further], 2)
    (row,) = report("logs")["collectives"]
    assert (row["count"], row["total_ns"]) == (4, 22 * MS)
    assert row["bus_bytes_per_second"] == pytest.approx(2 * 4096 / 11e-3)


def test_all_to_alls_are_not_matched_once_a_member_has_left_messages_out():
    for rank in range(2):
        sparse = ended("w", 0, op="send", member=1, peer=1) if rank == 1 else []
        write_rank(rank, [member("w", [0, 1], rank), *sparse, *ended("w", 0, op="all_to_all")], 2)
    assert {row["matched"] for row in report("logs")["collectives"]} == {0}


def test_ranks_that_made_the_call_but_were_killed_early_are_not_blamed():
    for rank in range(4):
        last = {"time_ns": 9 * MS, "seq": 0 if rank == 2 else 1, "op": "all_reduce", "bytes": 4096}
        records = [member("w", range(4), rank, **last), *ended("w", 0)]
        write_rank(rank, records + (stuck("w", 1) if rank == 0 else []), ended=False)
    assert [(each["code"], each["rank"]) for each in causes()] == [("never_arrived", 2)]


def test_in_summaries_a_rank_that_hangs_in_its_own_kernel_does_not_get_a_bystander_blamed():
    for rank in range(4):
        last = {"time_ns": 9 * MS, "seq": 8 if rank == 1 else 9, "op": "all_reduce", "bytes": 8}
        line = {"type": "unfinished", "name": "spin", "reason": "stalled"}
        records = [kernel(), member("w", range(4), rank, **last)]
        write_rank(rank, [*records, line | {"behind_untraced": rank != 3}], ended=False)
    assert "never_arrived" not in [each["code"] for each in causes()]


def test_a_receive_in_a_graph_waits_for_its_sender():
    for rank in range(2):
        keys = {"op": "receive", "member": 1, "peer": 0, "replay": 3}
        waiting = stuck("w", 0, **keys) if rank == 1 else []
        write_rank(rank, [member("w", [0, 1], rank), *ended("w", 0), *waiting], 2, ended=False)
    assert [(each["code"], each["rank"]) for each in causes()] == [("never_arrived", 0)]
