"""Every gap gets a cause, and the causes add up."""

import random

import pytest
from command import end, gpuprofile, kernel, lines, process, report, saved
from timelines import MS, US, call, codes, idle_of, launched, missing, nvtx, report_on


def gap_with(*calls, **second):
    """Kernel a ends at 1 ms. Kernel b is launched at 11 ms, and starts 5 µs later."""
    first = launched("a", 0, MS)
    return report_on(first, *calls, launched("b", 11 * MS + 5 * US, MS) | second)


@pytest.mark.parametrize("kind", ["alloc", "free", "load", "wait"])
def test_a_call_gets_the_part_of_a_gap_that_it_covers(kind):
    result = gap_with(call(kind, MS // 2, 4 * MS))
    assert idle_of(result) == {kind: 3500 * US, "host": 6500 * US, "launch": 5 * US}


def test_a_gap_is_shared_among_several_calls_and_one_inside_another_counts_once():
    calls = [call("free", MS, MS), call("load", 2 * MS, 6 * MS), call("alloc", 3 * MS, MS)]
    assert idle_of(gap_with(*calls)) == {"load": 6 * MS, "host": 3 * MS, "free": MS, "launch": 5000}


def test_a_thread_that_launches_nothing_is_not_blamed():
    result = gap_with(call("wait", 0, 20 * MS, thread=2))
    assert idle_of(result) == {"host": 10 * MS, "launch": 5 * US}


def test_a_wait_is_not_blamed_for_a_gap_in_work_that_was_already_queued():
    result = gap_with(call("wait", 20 * US, 20 * MS), launch_ns=10 * US)
    assert result["idle"] == [{"cause": "launch", "total_ns": 10_005_000, "queued_ns": 10_005_000}]


def test_a_wait_gets_the_whole_of_the_short_gap_that_it_causes():
    records = []
    for start in range(0, 100 * 50 * US, 50 * US):
        records += [launched("k", start, 38 * US), call("wait", start - US, 42 * US)]
    assert idle_of(report_on(*records)) == {"wait": 99 * 12 * US}


def test_the_longest_gap_says_what_came_before_what_the_host_did_and_where():
    ranges = [nvtx("step_3", 0, 20 * MS), nvtx("load", 2 * MS, 8 * MS, "step_3")]
    ranges += [nvtx("blip", 3 * MS + i, 1, "step_3", "load") for i in range(2000)]
    (gap,) = gap_with(call("alloc", 2 * MS, 7 * MS, name="cuMemAlloc"), *ranges)["gaps"]
    keys = ("idle_ns", "cause", "call", "previous", "next", "ranges")
    expected = [10_005_000, "alloc", "cuMemAlloc", "a", "b", ["step_3", "load"]]
    assert [gap[key] for key in keys] == expected


def test_with_no_calls_and_no_launch_times_no_cause_is_guessed():
    result = report_on(*(kernel(start_ns=i * MS) for i in range(50)))
    assert idle_of(result) == {"unknown": 49 * 999 * US}
    assert codes(result) == []
    assert "[trace] calls" in missing(result)["calls"]


def test_graphs_and_intervals_are_busy_time_and_reminders_of_work_are_not():
    result = report_on(
        launched("graph", 0, 100) | {"type": "graph"},
        {"type": "interval", "device": 0, "start_ns": 200, "span_ns": 1000, "busy_ns": 300},
        kernel("k", 5000, 70) | {"type": "recent"},
        kernel("k", 6000, 90) | {"type": "unfinished", "reason": "exit"},
    )
    assert (result["busy_ns"], result["span_ns"], idle_of(result)) == (400, 1200, {"unknown": 800})


def random_records(chance):
    for proc in "pq":
        yield process(proc, pid=ord(proc))
        for _ in range(300):
            start, length = chance.randrange(50 * MS), chance.randrange(1, 300 * US)
            where = {"proc": proc, "thread": chance.choice([1, 2])}
            work = launched(chance.choice("abc"), start, length, device=chance.choice([0, 1]))
            work["launch_ns"] += chance.randrange(-MS, 10 * US)
            kind = chance.choice(["wait", "alloc", "free", "load"])
            others = [call(kind, start, 3 * length), nvtx(f"r{chance.randrange(9)}", start, length)]
            yield chance.choice([work, work, *others]) | where


@pytest.mark.parametrize("seed", range(8))
def test_busy_and_idle_time_add_up_to_the_span_in_any_order_of_lines(seed):
    chance = random.Random(seed)
    records = list(random_records(chance))
    span_ns = 0
    for place in [(proc, device) for proc in "pq" for device in (0, 1)]:
        work = [each for each in records if (each["proc"], each.get("device")) == place]
        span_ns += max(each["start_ns"] + each["gpu_ns"] for each in work)
        span_ns -= min(each["start_ns"] for each in work)
    result = report("--by", "range", saved(lines(*records)))
    assert result["busy_ns"] + sum(idle_of(result).values()) == result["span_ns"] == span_ns
    chance.shuffle(records)
    assert report("--by", "range", saved(lines(*records))) == result


@pytest.mark.parametrize("view", ["gap", "range", "step", "memory", None])
def test_odd_names_and_extreme_numbers_stay_text_and_fit(view):
    name, huge = "\x1b[2J\n" + "x" * 300, 2**63 - 1
    records = [process(host=name), {"type": "device", "sms": huge, "max_sm_mhz": huge}]
    for at in (-huge, -MS, 0, MS, huge - 1):
        for size in (1, huge, -huge):
            shape = {"grid": [size] * 3, "blocks_per_sm": size, "occupancy": 1e300}
            records += [
                kernel(name, at, size, launch_ns=-at, cpu_ns=size, ranges=[name], **shape),
                call("alloc", at, size, name=name, bytes=size, address=at, ranges=[name]),
                call("launch", at, size, error=name, kernel=name),
                nvtx(name + " step", at, size),
                {"type": "health", "time_ns": at, "device": 0, "energy_mj": size, "sm_mhz": size}
                | {"throttle": [name]},
                {"type": "migration", "name": name, "start_ns": at, "bytes": size},
            ]
    words = ["--by", view] if view else []
    log = saved(lines(*records, end()))
    result = report(*words, log)
    assert result["busy_ns"] + sum(idle_of(result).values()) == result["span_ns"]
    for line in gpuprofile("report", *words, log).stdout.split("\n"):
        assert line.isprintable()
        assert len(line) <= 100


OPENED_AT_9_MS = [
    call("window", 9 * MS, 0, name="window_opened"),
    {"type": "note", "level": "info", "code": "window_opened", "text": "starts at 0.010 s, as"},
]


@pytest.mark.parametrize("opened", OPENED_AT_9_MS)
def test_the_time_in_which_tracing_was_off_is_in_no_figure(opened):
    result = gap_with(opened)
    assert idle_of(result) == {"host": 2 * MS}
    assert result["span_ns"] == result["busy_ns"] + 2 * MS
    assert "off for 8.01 ms" in missing(result)["gaps"]


def test_untraced_work_may_be_what_a_launch_in_the_next_window_queued_behind():
    result = gap_with(call("window", 10 * US, 0, name="window_opened"), launch_ns=20 * US)
    assert (idle_of(result), result["span_ns"]) == ({}, result["busy_ns"])


@pytest.mark.parametrize(
    ("settings", "cause", "found"),
    [({}, "launch", ["launch_bound"]), ({"trace.calls": "false"}, "unknown", [])],
)
def test_no_call_lines_mean_no_calls_only_if_they_were_being_logged(settings, cause, found):
    records = [launched("k", i * 12 * US, 2 * US) for i in range(301)]
    result = report_on(*records, settings=settings)
    assert (idle_of(result), codes(result)) == ({cause: 3 * MS}, found)
    assert ("calls" in missing(result)) == (cause == "unknown")


def test_where_work_may_have_no_record_a_gap_is_unknown_until_a_wait_ends():
    work = [
        launched("first", 0, 1 * MS),
        launched("queued", 10 * MS, 1 * MS, launch_ns=100 * US),
        call("wait", 200 * US, 19_800 * US),
        launched("late", 50 * MS, 1 * MS),
        call("wait", 50_100 * US, 9_900 * US),
    ]
    result = report_on({"type": "unseen", "time_ns": 0, "reason": "device_launch"}, *work)
    assert idle_of(result) == {"unknown": 27 * MS, "host": 29_995 * US, "launch": 5 * US}
    assert (result["busy_ns"], result["span_ns"]) == (3 * MS, 60 * MS)
    assert "unknown" not in idle_of(report_on(*work))
    # A launch that was not counted can follow a wait too.
    result = report_on({"type": "unseen", "time_ns": 0, "reason": "counted_only"}, *work)
    assert idle_of(result) == {"unknown": 57 * MS}
