"""report --by line: GPU time, idle time and memory by the user's line."""

import json
import os
import random
import time
from pathlib import Path

import pytest
from command import end, gpuprofile, kernel, lines, process, report, saved
from stacks import (
    BACKWARD,
    INFERRED,
    PACKAGES,
    by_number,
    generated,
    library,
    one_line,
    sample,
    stack_total,
    summary,
    user,
)
from timelines import MS, US, call, idle_of, launched, missing


def test_work_counts_for_the_innermost_line_of_the_users_with_the_librarys_beside_it(at):
    linear = at(generated(3), library(134), library(9, "_call"), user(12, "step"), user(40))
    result = at.report(
        kernel("gemm", 0, 300, stack=linear),
        kernel("gemm", 400, 200, stack=linear),
        kernel("memcpyDtoH", 700, 50, type="copy", stack=at(user(12, "step"), user(41))),
        kernel("graph", 800, 900, type="graph", stack=at(user(41))),
        kernel("unstacked", 2000, 7),
    )
    first, second = result["lines"]
    assert (first["line"], first["function"], first["gpu_ns"]) == (41, "<module>", 900)
    keys = "file", "line", "function", "gpu_ns", "count"
    assert [second[key] for key in keys] == ["/job/train.py", 12, "step", 550, 3]
    (inside,) = second["through"]
    assert [inside[key] for key in keys] == [
        f"{PACKAGES}/torch/nn/linear.py",
        134,
        "forward",
        500,
        2,
    ]
    assert (result["no_line"]["gpu_ns"], result["no_line"]["count"]) == (7, 1)
    assert result["kernels"][0]["launched_at"] == [
        {"file": "/job/train.py", "line": 12, "stacks": 2}
    ]


def test_a_library_that_calls_back_into_the_users_code_is_not_named_beside_it(at):
    (row,) = at.report(kernel(stack=at(user(18, "step"), library(5, "fit"), user(36))))["lines"]
    assert (row["line"], row["through"]) == (18, [])


def test_with_no_frame_of_the_users_a_librarys_stands_in_visibly_and_generated_code_never(at):
    records = kernel(stack=at(generated(3), library(134))), kernel("g", stack=at(generated(4)))
    result = at.report(*records)
    assert by_number(result["lines"], "owner") == {134: "library"}
    assert result["no_line"]["count"] == 1
    assert "torch/nn/linear.py:134 in forward (library)" in at.text(*records, by="line")


@pytest.mark.parametrize("inner", ["metric.<locals>.<genexpr>", "<genexpr>", "<lambda>"])
def test_a_generator_on_a_functions_line_is_named_for_that_function(at, inner):
    (row,) = at.report(kernel(stack=at(user(9, inner), user(9, "metric"), user(30))))["lines"]
    assert (row["line"], row["function"]) == (9, "metric")


def test_backward_work_counts_for_its_forward_line(at):
    result = at.report(
        kernel("f", 0, 100, stack=at(library(134), user(12))),
        kernel("b", 100, 200, stack=at(BACKWARD, library(134), user(12))),
        kernel("b", 300, 40, stack=at(BACKWARD, INFERRED, library(134), user(12))),
        kernel("own", 400, 5, stack=at(user(7, "backward"), BACKWARD, INFERRED, user(12))),
    )
    assert by_number(result["lines"], "gpu_ns", "backward_ns", "inferred_ns") == {
        12: (340, 240, 40),
        7: (5, 5, 0),
    }


def test_asking_for_more_rows_shows_a_librarys_small_lines_too(at):
    log = at.log(*(kernel(gpu_ns=ns, stack=at(library(ns), user(1))) for ns in (1, 999)))
    assert "linear.py:1 " not in gpuprofile("report", "--by", "line", log).stdout
    assert "linear.py:1 " in gpuprofile("report", "--by", "line", "--top", "16", log).stdout


def test_processes_share_their_lines(at):
    stack = at(user(12))
    records = kernel(gpu_ns=5, stack=stack), process("q", pid=43), kernel(gpu_ns=6, stack=stack)
    assert by_number(at.report(*records)["lines"], "gpu_ns", "count") == {12: (11, 2)}


def test_files_of_one_name_are_told_apart_by_the_least_of_their_paths(at):
    files = "/job/a/model.py", "/job/b/model.py", "/job/a/train.py", "/job/b/__init__.py"
    text = at.text(*(kernel(stack=at(user(1, file=file))) for file in files), by="line")
    for name in ("a/model.py:1", "b/model.py:1", "train.py:1", "b/__init__.py:1"):
        assert f"\n  {name} " in text


def test_a_stack_that_the_log_does_not_define_in_full_gives_no_line(at):
    outer = {"type": "frame", "frame": 1} | user(1)
    torn = {"type": "call_stack", "stack": 5, "frames": [404, 1]}
    result = at.report(outer, torn, kernel(stack=5), kernel(stack=6))
    assert (result["lines"], result["no_line"]["count"]) == ([], 2)


def around_a_gap(at, *records, thread=1):
    """Line 1's kernel ends at 1 ms. Line 2's is launched at 11 ms, and starts 5 µs later."""
    return (
        launched("a", 0, MS, stack=at(user(1))),
        *records,
        launched("b", 11 * MS + 5 * US, MS, stack=at(user(2)), thread=thread),
    )


def idle_lines(result):
    rows = result["lines"]
    assert sum(row["idle_ns"] for row in rows) == sum(idle_of(result).values())
    return {(row["line"], each["cause"]): each["total_ns"] for row in rows for each in row["idle"]}


def test_a_host_gap_is_shared_among_its_samples_which_are_clipped_to_it(at):
    samples = sample(0, 4 * MS, at(user(7))), sample(5 * MS, MS, at(user(8)))
    records = around_a_gap(at, *samples, sample(11 * MS + 500 * US, MS // 4, at(user(9))))
    result = at.report(*records)
    assert idle_lines(result) == {
        (7, "host"): 7500 * US,
        (8, "host"): 2500 * US,
        (2, "launch"): 5 * US,
    }
    assert by_number(result["gaps"][0]["lines"], "share") == {7: 0.75, 8: 0.25}
    text = at.text(*records)
    assert "at train.py:7 (75.0%)" in text[text.index("Longest gaps") :]


@pytest.mark.parametrize(("ender", "line"), [(1, 7), (2, 8), (3, 7)])
def test_the_samples_of_the_thread_that_ended_a_gap_are_preferred(at, ender, line):
    samples = sample(MS, 9 * MS, at(user(7))), sample(MS, 9 * MS, at(user(8)), thread=2)
    assert idle_lines(at.report(*around_a_gap(at, *samples, thread=ender)))[line, "host"] == 10 * MS


def test_a_gap_between_two_launches_of_the_autograd_thread_has_the_other_threads_samples(at):
    samples = sample(MS, 9 * MS, at(user(7)), thread=5)
    assert idle_lines(at.report(*around_a_gap(at, samples, thread=3)))[7, "host"] == 10 * MS


def test_a_sample_that_spans_two_gaps_counts_in_both(at):
    records = around_a_gap(at, sample(0, 30 * MS, at(user(7))))
    last = launched("c", 20 * MS + 10 * US, MS, stack=at(user(3)))
    assert idle_lines(at.report(*records, last))[7, "host"] == 18 * MS


def test_a_gap_with_no_samples_goes_to_the_launch_that_ended_it_and_names_both_sides(at):
    records = around_a_gap(at)
    result = at.report(*records)
    assert idle_lines(result) == {(2, "host"): 10 * MS, (2, "launch"): 5 * US}
    gap = result["gaps"][0]
    assert (gap["previous_line"]["line"], gap["next_line"]["line"], gap["lines"]) == (1, 2, [])
    assert "after the launch at train.py:1 before the launch at train.py:2" in one_line(
        at.text(*records)
    )
    assert "host, before it" in at.text(*records, by="line")


def test_allocations_and_waits_have_the_idle_time_that_they_caused(at):
    calls = (
        call("alloc", MS, 3 * MS, stack=at(user(5))),
        call("alloc", 4 * MS, 5 * MS, stack=at(user(6))),
        call("free", 9 * MS, 2 * MS),
        call("wait", 11 * MS + 20 * US, 985 * US, stack=at(user(7))),
    )
    last = launched("c", 12 * MS + 55 * US, MS, stack=at(user(3)))
    assert idle_lines(at.report(*around_a_gap(at, *calls), last)) == {
        (5, "alloc"): 3 * MS,
        (6, "alloc"): 5 * MS,
        (2, "free"): 2 * MS,
        (2, "launch"): 5 * US,
        (7, "wait"): 50 * US,
    }


def test_a_summary_is_divided_among_its_stacks_and_what_is_left_has_no_line(at):
    result = at.report(
        summary("k", 10, 1000),
        stack_total("k", at(user(1)), 3, 300),
        stack_total("k", at(user(1)), 1, 100),
        stack_total("k", at(user(2)), 5, 550),
    )
    assert by_number(result["lines"], "gpu_ns", "count", "estimated_ns") == {
        2: (550, 5, 0),
        1: (400, 4, 0),
    }
    assert (result["no_line"]["gpu_ns"], result["no_line"]["count"]) == (50, 1)


def test_estimated_stacks_are_scaled_to_their_own_processs_summary(at):
    records = (
        summary("k", 400, 1000, estimated=390),
        stack_total("k", at(user(1)), 270, 30, estimated=True),
        stack_total("k", at(user(2)), 90, 10, estimated=True),
        process("native", pid=43),
        summary("k", 7, 9000, estimated=5),
    )
    result = at.report(*records)
    assert by_number(result["lines"], "gpu_ns", "count", "estimated_ns") == {
        1: (750, 300, 750),
        2: (250, 100, 250),
    }
    assert result["no_line"]["gpu_ns"] == 9000
    assert "~750 ns" in at.text(*records, by="line")


def test_the_stacks_of_a_killed_jobs_first_stretch_do_not_stand_for_the_rest(at):
    first = stack_total("k", at(user(1)), 100, 70, estimated=True)
    result = at.report(summary("k", 400, 1000, estimated=390), first)
    assert by_number(result["lines"], "gpu_ns", "count") == {1: (250, 100)}
    assert result["no_line"]["gpu_ns"] == 750


def test_scaled_stacks_add_up_to_the_nanosecond(at):
    thirds = (stack_total("k", at(user(line)), 30, 1, estimated=True) for line in (1, 2, 3))
    rows = at.report(summary("k", 100, 1000, estimated=97), *thirds)["lines"]
    assert [row["gpu_ns"] for row in rows] == [334, 333, 333]


def test_memory_at_the_peak_is_grouped_by_line(at):
    def alloc(time, line, address, size, **keys):
        return call("alloc", time, 1, address=address, bytes=size, stack=at(user(line)), **keys)

    records = (
        alloc(0, 1, 16, 100),
        alloc(10, 2, 32, 700),
        call("free", 20, 1, address=32),
        *(alloc(30 + n, 3, 48 + n, 50) for n in range(20)),
        call("free", 60, 1, address=16),
        alloc(70, 4, 99, 10),
        alloc(80, 5, 0, 10**12, error="CUDA_ERROR_OUT_OF_MEMORY"),
    )
    result = at.report(*records, by="memory")
    (pool,) = result["memory"]
    assert by_number(pool["peak"]["lines"], "bytes", "allocations") == {3: (1000, 20), 1: (100, 1)}
    assert by_number(pool["last_failure"]["lines"], "bytes") == {3: 1000, 4: 10}
    assert result["findings"][0]["where"]["line"] == 5
    assert "train.py:3 90.9%" in one_line(at.text(*records, by="memory"))


def test_python_lines_take_the_place_of_complaints_about_native_files(at):
    native = {"type": "stack", "symbol": "s", "modules": ["/gone"], "frames": [0], "offsets": [1]}
    assert "missing_file" in missing(at.report(native, kernel(symbol="s")))
    assert missing(at.report(native, kernel(symbol="s", stack=at(user(1))))) == {}


def test_a_log_with_no_stacks_says_how_to_get_lines(at):
    assert "[trace] stacks = first" in one_line(at.text(kernel(), by="line"))


def test_no_figure_depends_on_the_order_of_the_lines_or_the_number_of_cores(at):
    choose = random.Random(1)
    stacks = [
        at(library(n % 7 + 1), user(n % 23 + 1, f"f{n % 3}"), user(n + 50)) for n in range(99)
    ]
    records = []
    for n in range(20_000):
        records.append(launched(f"k{n % 5}", n * MS, 300 * US, stack=choose.choice(stacks)))
        for part in range(3):
            start_ns = n * MS + (300 + 200 * part) * US
            records.append(sample(start_ns, choose.randrange(1, 200 * US), choose.choice(stacks)))
    whole = [
        {**each, "proc": "p"} for each in (process(), *at.definitions.values(), *records, end())
    ]
    expected = report(saved(lines(*whole)))
    assert len(expected["lines"]) == 23
    choose.shuffle(whole)
    one_core = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
    for options in ({}, one_core):
        result = gpuprofile("report", "--json", saved(lines(*whole)), **options)
        assert json.loads(result.stdout) == expected


def test_past_the_limit_of_stacks_work_has_no_line_and_the_report_says_so(at):
    early = kernel(stack=at(user(1)))
    many = "".join(
        f'{{"type":"kernel","name":"k","gpu_ns":1,"stack":{n}}}\n' for n in range(500_000)
    )
    late = lines(kernel("k", stack=at(user(2))))
    result = report(saved(lines(process(), *at.definitions.values(), early) + many.encode() + late))
    assert by_number(result["lines"], "count") == {1: 1}
    assert result["no_line"]["count"] == 500_001
    assert "500,000 different stacks" in missing(result)["many_stacks"]


def source_of(at, text, line=2, function="step", file="train.py", began_s=5):
    Path("train.py").write_bytes(text)
    stack = at(user(line, function, Path(file).absolute() if file == "train.py" else file))
    began = {"epoch_ns": time.time_ns() + (began_s + 60) * 10**9, "start_ns": -60 * 10**9}
    (row,) = at.report(kernel(stack=stack), **began)["lines"]
    return row["source"]


@pytest.mark.parametrize(
    ("text", "source"),
    [
        (b"def step():\n    y = f(x)\n", "y = f(x)"),
        (b"\xef\xbb\xbfasync def step[T]():\r\n\ty =\tf(x)\r\n", "y = f(x)"),
        (b"def step():\r  y = f(x)", "y = f(x)"),
        ("def step():\n  核 = 'é'\n".encode(), "核 = 'é'"),
        (b"def step():\n  y = '\xe9'\n", "y = '\ufffd'"),
        (b"def step():\n" + "é".encode() * 500, "é" * 120 + "…"),
        (b"def step():\n", None),
        (b"def steps():\n  y = f(x)\n", None),
        (b"def step():\n  y = f(x)\n" + b"#" * (4 << 20), None),
    ],
    ids=["plain", "windows", "cr", "utf-8", "latin-1", "long", "too short", "no def", "huge"],
)
def test_a_lines_source_is_shown_if_the_file_has_it(at, text, source):
    assert source_of(at, text) == source


def test_a_file_that_changed_after_the_process_began_gives_no_source(at):
    assert source_of(at, b"def step():\n  y = f(x)\n", began_s=-5) is None


@pytest.mark.parametrize("file", ["./train.py", "<string>", "/", "pipe"])
def test_only_a_regular_file_with_an_absolute_path_gives_source(at, file):
    os.mkfifo("pipe")
    file = Path("pipe").absolute() if file == "pipe" else file
    assert source_of(at, b"x\ny\n", function="<module>", file=file) is None


def test_users_text_cannot_steer_the_terminal_or_widen_it(at):
    path = Path("tr\x1b[2Jain.py").absolute()
    path.write_text("x = '\x1b[2J\u202e' + " + "核" * 70 + "\n")
    stack = at(library(3, "f\n" * 90), user(1, "<module>", path))
    began = {"epoch_ns": time.time_ns() + 5 * 10**9, "start_ns": 0}
    text = at.text(kernel(stack=stack), by="line", **began)
    assert "\x1b" not in text
    assert r"x = '\x1b[2J\u202e'" in text
    assert max(len(line) + line.count("核") for line in text.splitlines()) <= 100
