"""Each finding names its line, and a hang says where every thread was."""

import pytest
from command import gpuprofile, kernel, lines, process, report, saved
from stacks import BACKWARD, PACKAGES, library, one_line, sample, user
from timelines import MS, US, call, launched

H200 = {"type": "device", "device": 0, "name": "H200", "sms": 132}


def finding(result, code):
    return next(each for each in result["findings"] if each["code"] == code)


def place(found):
    return found["where"]["line"], found["where"]["function"]


def pausing_loop(at, sampled):
    """20 steps of 1 ms of work and 9 ms on the host, each of which begins with an upload."""
    for step in range(20):
        start_ns = step * 10 * MS
        yield launched("memcpyHtoD", start_ns, MS // 2, type="copy", stack=at(user(20)))
        yield launched("k", start_ns + MS // 2, MS // 2, stack=at(user(21)))
        if sampled:
            yield sample(start_ns + MS, 8 * MS, sampled)


def test_host_bound_names_the_sampled_line_on_the_first_screen_and_blames_no_loader(at):
    metric = at(user(9, "slow_metric.<locals>.<genexpr>"), user(9, "slow_metric"), user(30))
    records = list(pausing_loop(at, metric))
    found = finding(at.report(*records), "host_bound")
    assert (found["where"]["file"], *place(found)) == ("/job/train.py", 9, "slow_metric")
    assert "DataLoader" not in found["text"]
    first_screen = " ".join(at.text(*records).splitlines()[:24])
    assert "The host was at train.py:9 in slow_metric." in one_line(first_screen)


def test_host_bound_blames_the_loader_where_the_samples_are_in_it(at):
    waiting = (
        library(9, "get", "queue.py"),
        library(70, "__next__", "torch/utils/data/dataloader.py"),
    )
    found = finding(at.report(*pausing_loop(at, at(*waiting, user(19)))), "host_bound")
    assert (found["where"]["line"], "DataLoader" in found["text"]) == (19, True)


def test_one_long_pause_does_not_take_the_place_of_the_habit(at):
    records = list(pausing_loop(at, at(user(9, "metric"))))
    checkpoint = sample(200 * MS, 5000 * MS, at(user(25, "save")))
    upload = launched("memcpyHtoD", 5200 * MS, MS, type="copy", stack=at(user(20)))
    result = at.report(*records, checkpoint, upload)
    assert place(finding(result, "host_bound")) == (9, "metric")


def test_without_samples_host_bound_gives_the_lines_on_either_side(at):
    found = finding(at.report(*pausing_loop(at, None)), "host_bound")
    assert (
        "follows the launch at train.py:21. It ends with the launch at train.py:20" in found["text"]
    )
    assert found["where"]["line"] == 20


def reading_loop(stack):
    for step in range(20):
        start_ns = step * 1100 * US
        yield launched("k", start_ns, MS)
        yield call("wait", start_ns, MS, stack=stack)


def test_a_wait_is_named_with_the_librarys_line_that_made_it(at):
    stack = at(library(2345, "_inner_loop", "transformers/trainer.py"), user(8))
    found = finding(at.report(*reading_loop(stack)), "wait_in_loop")
    assert place(found) == (8, "<module>")
    assert found["where"]["through"]["file"] == f"{PACKAGES}/transformers/trainer.py"
    assert "at train.py:8, through transformers/trainer.py:2345 in _inner_loop." in found["text"]


def test_with_no_frame_of_the_users_the_text_names_a_librarys_and_there_is_no_where(at):
    found = finding(at.report(*reading_loop(at(library(5, "main", "pkg/cli.py")))), "wait_in_loop")
    assert "where" not in found
    assert "pkg/cli.py:5 in main (library)" in found["text"]


def copies(stack, size, source):
    keys = {"type": "copy", "bytes": size, "from": source, "to": "device", "stack": stack}
    for n in range(200):
        yield launched("memcpyHtoD", n * 200 * US, 99 * US, **keys)
        yield launched("k", (n * 200 + 100) * US, 99 * US)


def allocating_loop(stack):
    for n in range(20):
        yield launched("k", n * 2 * MS, MS)
        yield call("alloc", (2 * n + 1) * MS, 950 * US, stack=stack)


def scattered(stack):
    counters = {"gld_transactions_per_request": 32}
    return [kernel(gpu_ns=MS, counters=counters, stack=stack)]


PROGRAMS = {
    "pageable_copy": lambda stack: copies(stack, 1 << 20, "pageable"),
    "tiny_copies": lambda stack: copies(stack, 64, "pinned"),
    "no_overlap": lambda stack: copies(stack, 1 << 20, "pinned"),
    "alloc_in_loop": allocating_loop,
    "launch_bound": lambda stack: (launched("k", n * 20 * US, US, stack=stack) for n in range(200)),
    "failed_launch": lambda stack: [call("launch", 0, 1, error="E", kernel="k", stack=stack)],
    "uncoalesced": scattered,
}


@pytest.mark.parametrize("code", PROGRAMS)
def test_each_rule_names_its_line(at, code):
    records = list(PROGRAMS[code](at(user(7, "step"), user(30))))
    found = finding(at.report(*records), code)
    assert place(found) == (7, "step")
    assert found["text"].endswith(" at train.py:7 in step.")


def test_a_finding_about_a_shape_names_the_line_that_launches_that_shape(at):
    wide = kernel("k", 0, 9 * MS, grid=[9000, 1, 1], stack=at(user(1)))
    narrow = kernel("k", 9 * MS, 5 * MS, grid=[2, 1, 1], stack=at(BACKWARD, user(2)))
    where = finding(at.report(H200, wide, narrow), "small_grid")["where"]
    assert (where["line"], where["backward"]) == (2, True)


def unfinished(stack, name="spin", **keys):
    line = {"type": "unfinished", "name": name, "id": 13, "launch_ns": 90, "stream": 7}
    return line | {"reason": "stalled", "stack": stack} | keys


def thread_stack(time_ns, stack, **keys):
    return {"type": "thread_stack", "time_ns": time_ns, "stack": stack} | keys


@pytest.mark.parametrize("reason", ["stalled", "fault"])
def test_a_hang_or_fault_has_the_launchs_stack_and_each_threads_latest(at, reason):
    records = (
        unfinished(
            at(library(134), library(9), library(8), user(12, "step"), user(40)), reason=reason
        ),
        thread_stack(900, at(library(3, "wait", "threading.py"))),
        thread_stack(900, at(library(5, "synchronize", "torch/cuda.py"), user(41)), thread=42),
        thread_stack(200, at(user(99)), thread=42),
    )
    found = finding(at.report(*records), reason)
    assert place(found) == (12, "step")
    assert [frame["line"] for frame in found["stack"]] == [134, 9, 8, 12, 40]
    threads = [(each["thread"], [f["line"] for f in each["stack"]]) for each in found["threads"]]
    assert threads == [(42, [5, 41]), (None, [3])]
    assert (
        "stack torch/nn/linear.py:134 in forward … 2 frames train.py:12 in step train.py:40 "
        "thread 42 torch/cuda.py:5 in synchronize train.py:41 a thread threading.py:3 in wait"
    ) in one_line(at.text(*records))


def test_the_threads_of_an_earlier_stall_are_not_shown(at):
    result = at.report(unfinished(at(user(1))), thread_stack(50, at(user(2)), thread=42))
    assert "threads" not in finding(result, "stalled")


def test_a_rank_that_never_arrived_is_shown_where_it_sat(at):
    collective = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"
    job = {"world_size": 2, "job": "7", "rank_source": "RANK"}
    waiter = (
        process("a", rank=0, **job),
        launched(collective, 0, MS, id=1),
        unfinished(at(user(19)), collective),
    )
    sleeper = (
        process("b", rank=1, pid=43, **job),
        launched(collective, 0, MS, id=1),
        sample(MS, 9000 * MS, at(user(5))),
        launched("k", 9001 * MS, MS),
        sample(9002 * MS, 3000 * MS, at(user(16))),
        sample(12_002 * MS, 3000 * MS, at(user(16))),
        sample(15_002 * MS, MS, at(user(17))),
    )
    log = saved(lines(*waiter, *at.definitions.values(), *sleeper))
    found = finding(report(log), "never_arrived")
    assert (found["rank"], found["where"]["line"]) == (1, 16)
    assert "it sat at train.py:16." in one_line(gpuprofile("report", log).stdout)


@pytest.mark.parametrize(("span_ns", "line"), [(2000 * MS, 16), (5 * MS, None)])
def test_a_killed_process_is_shown_where_it_sat_if_it_lingered(at, span_ns, line):
    last = sample(MS, span_ns, at(user(16)))
    result = report(saved(lines(process(), *at.definitions.values(), launched("k", 0, MS), last)))
    assert finding(result, "cut_off").get("where", {}).get("line") == line
