"""export --format folded."""

import pytest
from command import gpuprofile, kernel, lines, process, saved
from stacks import BACKWARD, library, stack_total, summary, user
from timelines import US, launched, nvtx


def folded(*records):
    result = gpuprofile("export", "--format", "folded", saved(lines(process(), *records)))
    assert result.returncode == 0, result.stderr
    return sorted(result.stdout.splitlines())


def test_time_is_summed_under_its_ranges_and_numbered_ranges_are_one():
    assert folded(
        kernel("gemm", 0, 10, ranges=["step_1", "forward"]),
        kernel("gemm", 0, 20, ranges=["step_2", "forward"]),
        kernel("gemm", 0, 400, ranges=["step_2"]),
        kernel("memcpyHtoD", 0, 5000, type="copy"),
    ) == ["memcpyHtoD 5000", "step_*;forward;gemm 30", "step_*;gemm 400"]


def test_a_helper_threads_work_is_in_the_range_that_waits_for_it():
    work = launched("grad", 50 * US, 7, thread=2)
    assert folded(nvtx("backward", 0, 100 * US), work) == ["backward;grad 7"]


def test_summarised_launches_are_counted_once_and_in_no_range():
    recent = kernel("k", 0, 50, type="recent")
    assert folded(summary("k", 70, 900), recent, kernel("k", 0, 1)) == ["k 901"]


def test_work_with_no_start_is_drawn():
    log = saved(lines(kernel("k", 5, 1), {"type": "kernel", "name": "k", "gpu_ns": 20}))
    result = gpuprofile("export", "--format", "folded", log)
    assert (result.stdout, result.stderr) == ("k 21\n", "")


@pytest.mark.parametrize(
    ("cut", "kept", "told"),
    [
        ("--from 30ms --to 50ms", True, True),
        ("--from 30ms", True, True),
        ("--to 20ms", True, True),
        ("--from 10ms --to 60ms", True, False),
        ("--from 60ms", False, False),
        ("--to 10ms", False, False),
    ],
)
def test_a_summary_that_overlaps_the_stretch_is_kept_whole(cut, kept, told):
    log = saved(lines(summary("k", 70, 900, start_ns=10_000 * US, span_ns=50_000 * US)))
    result = gpuprofile("export", "--format", "folded", *cut.split(), log)
    assert result.stdout == ("k 900\n" if kept else "")
    assert ("kept whole, so 70 launches" in result.stderr) == told


def test_each_launch_is_on_its_own_python_stack(at):
    forward = library(134), user(12, "step;"), user(40)
    records = (
        kernel("gemm", 0, 9, stack=at(*forward), ranges=["r"]),
        kernel("gemm", 0, 5, stack=at(BACKWARD, *forward)),
        kernel("gemm", 0, 2, stack=at(user(41))),
        summary("gemm", 10, 100, estimated=9),
        stack_total("gemm", at(user(41)), 9, 3, estimated=True),
    )
    callers = r"<module> (train.py:40);step\x3b (train.py:12);forward (torch/nn/linear.py:134)"
    assert folded(*at.definitions.values(), *records) == [
        f"{callers};[backward];gemm 5",
        "<module> (train.py:41);gemm 102",
        f"r;{callers};gemm 9",
    ]


def test_a_cut_keeps_the_definitions_of_its_stacks(at):
    kept = kernel("k", 5000, 9, stack=at(user(1)))
    other_rank = process("a", rank=0), *at.definitions.values(), kernel("k", 5000, 1)
    log = saved(lines(*other_rank, process("b", rank=1), kept))
    result = gpuprofile("export", "--format=folded", "--rank=1", "--from=1us", "--kernel=k", log)
    assert result.stdout == "<module> (train.py:1);k 9\n"


def test_a_stack_in_a_file_that_is_not_here_adds_no_frames():
    stack = {"type": "stack", "symbol": "s", "modules": ["gone"], "frames": [0], "offsets": [1]}
    assert folded(stack, kernel("gemm", 0, 9, symbol="s", ranges=["step"])) == ["step;gemm 9"]


@pytest.mark.parametrize(
    ("text", "frame", "leaf"),
    [
        ("a;b", r"a\x3bb", None),
        ("a\nb\x1b[2J", r"a\nb\x1b[2J", None),
        ("# a #", r"\x23 a #", None),
        (" ", "(unnamed)", None),
        ("<b>核 sm90", "<b>核 sm90", None),
        ("layer 12", "layer 12", '"layer 12"'),
        ("layer\u20031.5", "layer\u20031.5", '"layer\u20031.5"'),
    ],
)
def test_users_text_stays_one_frame(text, frame, leaf):
    assert folded(kernel(text, 0, 3, ranges=[text])) == [f"{frame};{leaf or frame} 3"]
