"""Each rule's time at stake, and the cases in which it must keep quiet."""

import pytest
from timelines import MS, US, call, codes, launched, report_on

GPU = {"type": "device", "device": 0, "sms": 100, "max_sm_mhz": 2000}
MIB = 1 << 20


def stakes(*records, **about):
    findings = report_on(GPU, call("load", -MS, 1), *records, **about)["findings"]
    return [(each["code"], each.get("at_stake_ns")) for each in findings]


def copy(start_ns, gpu_ns, size, source="pinned", target="device"):
    ends = {"type": "copy", "bytes": size, "from": source, "to": target}
    return launched("memcpy", start_ns, gpu_ns) | ends


def slow_loop():
    """20 times: 4 ms of work, which the host waits for, and 6 ms in which it launches nothing."""
    for start in range(0, 200 * MS, 10 * MS):
        yield launched("k", start, 4 * MS - US, launch_ns=start)
        yield copy(start + 4 * MS - US, US, 4, "device", "pinned") | {"launch_ns": start}
        yield call("wait", start + MS, 3 * MS)


def test_a_slow_host_and_the_wait_that_exposes_it_are_ranked_by_their_time():
    assert stakes(*slow_loop()) == [("host_bound", 19 * 6 * MS), ("wait_in_loop", 19 * 3 * MS)]
    assert ".item()" in report_on(*slow_loop())["findings"][1]["text"]


@pytest.mark.parametrize("settings", [{"trace.kernels": "k"}, {"trace.copies": "off"}])
def test_gaps_that_a_filter_may_have_made_give_no_finding(settings):
    result = report_on(*slow_loop(), settings=settings)
    assert codes(result) == []
    assert result["missing"][0]["code"] == "gaps"


def test_the_gaps_between_many_windows_give_no_finding():
    note = {"type": "note", "level": "info", "code": "window_opened", "text": "tracing starts"}
    assert stakes(*slow_loop(), *[note] * 20) == []


def test_a_pause_that_happens_once_is_no_habit():
    assert (
        stakes(launched("a", 0, MS), call("alloc", MS, 50 * MS), launched("b", 99 * MS, MS)) == []
    )


def test_allocating_between_kernels():
    records = [launched("k", i * 2 * MS, MS, launch_ns=i * 2 * MS) for i in range(21)]
    records += [call("alloc", (2 * i + 1) * MS, MS) for i in range(20)]
    assert stakes(*records) == [("alloc_in_loop", 20 * MS)]


@pytest.mark.parametrize(("keys", "found"), [({}, [("launch_bound", 6 * MS)]), ({"graph": 1}, [])])
def test_short_kernels_want_a_graph_unless_they_are_in_one(keys, found):
    assert stakes(*(launched("k", i * 8 * US, 2 * US, **keys) for i in range(1001))) == found


@pytest.mark.parametrize(
    ("records", "found"),
    [
        ([copy(0, 8 * MS, 64 * MIB, "pageable")], [("pageable_copy", 4 * MS)]),
        ([copy(0, 8 * MS, 64 * MIB)], []),
        ([copy(i * 4 * US, 4 * US, 64) for i in range(500)], [("tiny_copies", 2 * MS)]),
    ],
)
def test_copies(records, found):
    assert stakes(*records) == found


@pytest.mark.parametrize(("period", "found"), [(3 * MS, [("no_overlap", 20 * MS)]), (2 * MS, [])])
def test_copies_that_take_turns_with_kernels(period, found):
    copies = [copy(i * period, MS, MIB) for i in range(20)]
    kernels = [launched("k", i * period + MS, 2 * MS) for i in range(20)]
    assert stakes(*copies, *kernels) == found


CRAMPED = {"blocks_per_sm": 1, "occupancy": 0.125}


@pytest.mark.parametrize(
    ("name", "blocks", "keys", "found"),
    [
        ("k", 25, {}, [("small_grid", 6 * MS)]),
        ("k", 96, {}, []),
        ("ncclDevKernel_AllReduce", 25, {}, []),
        ("k", 225, {"blocks_per_sm": 2}, [("partial_wave", 3500 * US)]),
        ("k", 2025, {"blocks_per_sm": 2}, []),
        ("k", 9000, CRAMPED | {"occupancy_limit": "registers"}, [("register_limited", 2 * MS)]),
        ("k", 9000, CRAMPED | {"occupancy_limit": "shared_memory"}, [("smem_limited", 2 * MS)]),
        ("k", 100, CRAMPED | {"occupancy_limit": "registers"}, []),
        ("sm80_xmma_gemm", 9000, CRAMPED | {"occupancy_limit": "registers"}, []),
    ],
)
def test_a_kernels_shape(name, blocks, keys, found):
    assert stakes(launched(name, 0, 8 * MS, grid=[blocks, 1, 1], **keys)) == found


@pytest.mark.parametrize(
    ("others", "found"),
    [
        ([("k", 25, 8 * MS)] * 3, []),
        ([("large", 5000, 8 * MS)], []),
        # Alone for 6 ms, on a quarter of the SMs, in a run whose 10 ms of kernels take 8.
        ([("large", 5000, 2 * MS)], [("small_grid", 3600 * US)]),
    ],
)
def test_a_small_grid_loses_nothing_while_others_fill_the_gpu(others, found):
    kernels = [("k", 25, 8 * MS), *others]
    assert stakes(*(launched(name, 0, ns, grid=[n, 1, 1]) for name, n, ns in kernels)) == found


def test_throttling_costs_what_the_clock_lost_and_a_failure_comes_before_any_saving():
    reading = {"type": "health", "device": 0, "time_ns": 0, "sm_mhz": 2000}
    records = [reading, reading | {"sm_mhz": 1000, "throttle": ["thermal"]}]
    records += [launched("k", 0, 8 * MS), call("launch", 0, 1, kernel="k", error="INVALID")]
    assert stakes(*records) == [("failed_launch", None), ("throttled", 2 * MS)]


def test_a_slow_start_does_not_hide_what_the_loop_loses():
    start = launched("init", -3000 * MS, US)
    assert [code for code, _ in stakes(start, *slow_loop())] == ["host_bound", "wait_in_loop"]
