"""report --by range and --by step."""

import pytest
from command import gpuprofile
from timelines import MS, US, call, launched, missing, nvtx, report_on


def tree_of(*records, key="gpu_ns"):
    rows = report_on(*records, by="range")["ranges"]
    return {(*row["ranges"], row["name"]): row[key] for row in rows}


def test_numbered_ranges_are_one_and_a_range_includes_those_inside_it():
    paths = [["step_9"], ["step_10", "conv2d"], ["step_11", "conv3d"], ["resnet50"]]
    records = [launched("k", i * MS, 10**i, ranges=path) for i, path in enumerate(paths)]
    assert tree_of(*records) == {
        ("resnet50",): 1000,
        ("step_*",): 111,
        ("step_*", "conv3d"): 100,
        ("step_*", "conv2d"): 10,
    }


def test_pytorchs_operators_lose_their_serial_numbers():
    names = ["aten::mm, seq = 5, op_id = 7", "aten::mm, op_id = 8"]
    assert tree_of(*(launched("k", 0, 5, ranges=[name]) for name in names)) == {("aten::mm",): 10}


def test_another_threads_work_counts_for_the_range_that_was_open_at_its_launch():
    engine = "autograd::engine::evaluate_function: Mm"
    records = [
        nvtx("backward", MS, MS),
        launched("own", MS + 10 * US, 1, ranges=["backward"]),
        launched("runs later", 5 * MS, 20, launch_ns=MS + 1, thread=2),
        launched("launched later", 6 * MS, 300, thread=2),
        launched("operator", MS + 50 * US, 4000, thread=3, ranges=[engine]),
        nvtx("mine", 0, 10, thread=4),
        launched("has its own plan", MS + 90 * US, 50_000, thread=4),
    ]
    assert tree_of(*records) == {("backward",): 4021, ("backward", engine): 4000, ("mine",): 0}
    assert tree_of(*records, key="inferred_ns")["backward",] == 4020
    assert "~4.02 µs" in gpuprofile("report", "--by", "range", "log.jsonl").stdout


def test_of_two_threads_with_a_range_open_only_the_main_one_lends_it():
    records = [nvtx("a", 0, MS), nvtx("b", 0, MS, thread=2), launched("k", 50 * US, 7, thread=3)]
    assert tree_of(*records) == {("a",): 0, ("b",): 0}
    rows = report_on(*records, by="range", pid=2)["ranges"]
    assert [(row["name"], row["gpu_ns"]) for row in rows] == [("b", 7), ("a", 0)]


def test_a_range_that_never_ended_is_reported():
    result = report_on(nvtx("open", 0, None), launched("k", MS, 7, ranges=["open"]))
    assert missing(result)["unended_range"].startswith("1 range never ended")


def training(marked):
    """20 steps of 14 kernels of 1 ms. Step 0 loads code, 7 waits for input, and 12 sorts."""
    now = 0
    yield from (launched("init", -i * MS, US) for i in range(1, 9))
    for step in range(20):
        began = now
        now += 30 * MS if step == 7 else 0
        names = ["embed", *["attend", "norm", "mix"] * 4, *["sort"] * 9 * (step == 12), "loss"]
        for name in names:
            if (step, name) == (0, "loss"):
                yield call("load", now, 50 * MS)
                now += 50 * MS
            yield launched(name, now, MS, launch_ns=now)
            now += MS
        if marked:
            yield nvtx(f"step_{100 + step}", began, now - began)
    yield launched("save", now + 99 * MS, MS)


@pytest.mark.parametrize(("marked", "first"), [(True, 100), (False, 0)])
def test_steps_are_found_with_their_warm_up_and_what_set_each_outlier_apart(marked, first):
    (steps,) = report_on(*training(marked))["steps"]
    marks = (["step_*"], None) if marked else ([], "embed")
    assert (steps["ranges"], steps["begins_with"], steps["count"]) == (*marks, 20)
    assert (steps["typical"]["time_ns"], steps["typical"]["operations"]) == (14 * MS, 14)
    slow = steps["warm_up"] + steps["outliers"]
    assert [(each["step"] - first, each["time_ns"], each["difference"]) for each in slow] == [
        (0, 64 * MS, "50.0 ms more idle (load)"),
        (7, 44 * MS, "30.0 ms more idle (host)"),
        (12, 23 * MS, "9.00 ms more in sort"),
    ]
    assert steps["warm_up_count"] == 1


def test_logging_every_few_steps_is_not_taken_for_the_step():
    names = [*["a", "b", "c", "d"] * 5, "log"] * 10
    (steps,) = report_on(*(launched(name, i * MS, MS) for i, name in enumerate(names)))["steps"]
    assert (steps["count"], steps["typical"]["operations"]) == (50, 4)


@pytest.mark.parametrize(("view", "words"), [("step", "No steps"), ("range", "No ranges")])
def test_a_view_with_nothing_to_show_says_how_to_get_it(view, words):
    assert report_on(*(launched(f"k{i}", i * MS, MS) for i in range(30)))["steps"] == []
    text = gpuprofile("report", "--by", view, "log.jsonl").stdout
    assert words in text
    assert "NVTX" in text


def steps_in(*records):
    (steps,) = report_on(*records)["steps"]
    return steps


def figures(steps):
    typical = steps["typical"]
    return steps["count"], typical["operations"], steps["min_ns"], steps["max_ns"]


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("fetch_first", [True, False])
def test_work_that_runs_ahead_on_another_stream_counts_for_its_own_step(marked, fetch_first):
    records = []
    for step in range(20):
        asked = step * 10 * US
        records += [
            launched("fetch", MS + asked, US, launch_ns=asked + (1 if fetch_first else 4)),
            launched("a", MS + step * 10 * MS, 5 * MS, launch_ns=asked + 2),
            launched("b", 6 * MS + step * 10 * MS, 5 * MS, launch_ns=asked + 3),
        ]
        records += [nvtx(f"step_{step}", asked, 5 * US)] * marked
    assert figures(steps_in(*records)) == (20, 3, 10 * MS, 10 * MS)


@pytest.mark.parametrize("stagger", [0, 5 * MS, 7500 * US])
def test_steps_that_run_side_by_side_each_take_the_time_of_their_own_kernels(stagger):
    records = []
    for step in range(20):
        start = MS + step // 2 * 15 * MS + step % 2 * stagger
        records.append(nvtx("step", step * US, US))
        records += [
            launched("k", start + i * 5 * MS, 5 * MS, launch_ns=step * US) for i in range(3)
        ]
    assert figures(steps_in(*records)) == (20, 3, 15 * MS, 15 * MS)


LAYER = ["norm1", "qkv", "rope", "attend", "project", "norm2", "up", "down"]


@pytest.mark.parametrize("step", [["embed", *LAYER * 12, "head", "argmax"], "aabab", "aabb"])
def test_a_part_that_repeats_within_the_step_is_not_taken_for_it(step):
    names = ["init", *list(step) * 50, "save"]
    steps = steps_in(*(launched(name, i * MS, MS) for i, name in enumerate(names)))
    assert figures(steps) == (50, len(step), len(step) * MS, len(step) * MS)


def test_a_check_before_the_loop_and_after_every_few_steps_is_not_taken_for_the_step():
    names = ["check", *[*LAYER * 10, "check"] * 5]
    assert steps_in(*(launched(name, i * MS, MS) for i, name in enumerate(names)))["count"] == 50
