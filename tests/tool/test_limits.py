"""Input past the stated limits is refused early, and in little memory."""

import contextlib
import functools
import json
import subprocess
import sys
from pathlib import Path

import pytest
from command import TOOL, kernel, lines, zstd

MIB = 1 << 20
LITTLE_MEMORY = 64 * MIB
CHECK = ["check", "--chip", "GH100"]
LOGS = {
    "jsonl": (b"", lines(kernel())),
    "legacy": (b"# CUDA_PROFILE_LOG_VERSION 2.0\nmethod,gputime\n", b"k,1.000\n"),
    "nvprof": (b'"Start","Duration","Stream","Name"\nus,us,,\n', b'1.0,1.0,1,"k"\n'),
    "nsys": (b"Start (ns),Duration (ns),Strm,Name\n", b"0,1000,7,k\n"),
    "csv": (b"type,name,start_ns,gpu_ns\n", b"kernel,k,0,1000\n"),
}

# A child's peak starts at its parent's, so the parent must be small.
MEASURE = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
open("peak_kib", "w").write(str(usage.ru_maxrss))
sys.exit(os.waitstatus_to_exitcode(status))
"""


def measured(words, start, piece=b"", count=0, end=b"", status=2):
    """Pipes the parts to the command. Returns its output, how many pieces it took, and its peak."""
    taken = 0
    with open("printed", "w+b") as printed:
        command = [sys.executable, "-S", "-c", MEASURE, TOOL, *words, "/dev/stdin"]
        tool = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=printed, stderr=printed)
        with contextlib.suppress(BrokenPipeError), tool.stdin as pipe:
            pipe.write(start)
            while taken < count:
                pipe.write(piece)
                taken += 1
            pipe.write(end)
        tool.wait(timeout=120)
        printed.seek(0)
        text = printed.read().decode()
    assert tool.returncode == status, text
    return text, taken, int(Path("peak_kib").read_text()) * 1024


@functools.cache
def usual_peak_of_check():
    """NVIDIA's catalogue of counters is large."""
    return measured(CHECK, b"[counters]\nmetrics = gld_request\n", status=0)[2]


def fed(words, *parts, **options):
    text, taken, peak = measured(words, *parts, **options)
    assert peak < LITTLE_MEMORY + (usual_peak_of_check() if words == CHECK else 0)
    return text, taken


def read_and_skipped(text):
    result = json.loads(text[text.index("{") :])
    return sum(each["count"] for each in result["kernels"]), result["skipped_lines"]


@pytest.mark.parametrize(
    "piece", [b"x" * MIB, b"some words here\n" * (MIB // 16)], ids=["one line", "many lines"]
)
def test_a_gibibyte_of_something_else_is_refused_at_its_start(piece):
    text, mebibytes = fed(["report"], b"", piece, 1024)
    assert "is not a log" in text
    assert mebibytes <= 5


@pytest.mark.parametrize(("header", "row"), LOGS.values(), ids=LOGS)
def test_a_line_of_128_mib_is_passed_over(header, row):
    text, _ = fed(["report", "--json"], header + row, b"x" * MIB, 128, b"\n" + row, status=0)
    assert "limit of 4 MiB" in text
    assert read_and_skipped(text) == (2, 1)


@pytest.mark.parametrize(("opening", "closing"), [(b"[", b"]"), (b'{"a":', b"}")])
def test_half_a_million_levels_cost_one_line(opening, closing):
    row = lines(kernel())
    deep = row[:-2] + b',"x":' + opening * 500_000 + b"1" + closing * 500_000 + b"}\n"
    text, _ = fed(["report", "--json"], row + deep + row, status=0)
    assert read_and_skipped(text) == (2, 1)


def test_a_million_columns_are_refused():
    text, _ = fed(["report"], b"type,name,start_ns,gpu_ns" + b",c" * 1_000_000 + b"\n")
    assert "the limit is 4196 columns" in text


@pytest.mark.parametrize("filling", [b"\0", b"\n"])
def test_what_unpacks_to_a_tebibyte_is_refused_at_its_start(filling):
    gibibyte = zstd(filling * 8 * MIB) * 128
    text, gibibytes = fed(["report"], zstd(lines(kernel())), gibibyte, 1024)
    assert "1000 times its size" in text
    assert gibibytes <= 8  # The pipe and its buffers hold a few.


def test_a_frame_that_asks_for_2_gib_of_memory_is_not_given_it():
    text, _ = fed(["report"], zstd(lines(kernel()), "--long=31"))
    assert "requires too much memory" in text


def test_a_config_of_a_gibibyte_is_refused_at_its_start():
    text, mebibytes = fed(CHECK, b"[log]\n", b"#" * MIB, 1024)
    assert "larger than a config may be" in text
    assert mebibytes == 0


@pytest.mark.parametrize("start", [b"", b"[log]\n", b"[counters]\nmetrics = a\n"])
def test_a_config_of_nothing_but_mistakes_gets_a_short_answer(start):
    text, _ = fed(CHECK, start + b" x=\n" * 60_000)
    assert len(text.splitlines()) < 100


@pytest.mark.parametrize(("levels", "limit"), [(33, "32"), (100_000, "2048")])
def test_a_counter_in_too_many_parentheses_is_refused(levels, limit):
    config = b"[counters]\nmetrics = " + b"(" * levels + b"gld_request" + b")" * levels
    text, _ = fed(CHECK, config)
    assert limit in text
    assert len(text) < 2000


TRACE = b'{"schemaVersion": 1, "traceEvents": ['
TRACED = b'{"ph": "X", "cat": "kernel", "name": "k", "ts": 1, "dur": 1},'


@pytest.mark.parametrize(
    ("start", "piece"), [(b'{"ph": "X", "name": "', b"x"), (b'{"args": ', b"[")]
)
def test_an_endless_event_of_a_trace_is_refused_early(start, piece):
    text, mebibytes = fed(["report"], TRACE + start, piece * MIB, 1024)
    assert "past the limit of 4 MiB" in text
    assert mebibytes <= 6


def test_events_that_never_close_are_passed_in_one_go():
    text, _ = fed(
        ["report", "--json"], TRACE, b'{"ph": "X", ' * 50_000, 8, TRACED + b"]}", status=0
    )
    assert read_and_skipped(text) == (1, 400_000)


def operators(count, name=b"op", shape=b"1"):
    """A `#` in either becomes a mebibyte that no other operator has."""
    event = b'{"ph": "X", "cat": "cpu_op", "name": "%s", "ts": 1, "dur": 1,' % name
    event += b' "args": {"Input Dims": [%s]}},' % shape
    return b"".join(event.replace(b"#", b"%04d" % n * (MIB // 4)) for n in range(count))


def test_a_trace_with_too_many_names_is_refused():
    text, _ = fed(["report"], TRACE + TRACED + operators(40, name=b"#"), end=b"]}")
    assert "more than 32 MiB of different names" in text


def test_a_trace_with_too_many_shapes_loses_only_those():
    start = TRACE + TRACED + operators(20, shape=b"#")
    text, _ = fed(["report", "--json"], start, end=b"]}", status=0)
    assert "more than 16 MiB of different shapes" in text
    assert read_and_skipped(text) == (1, 0)


NCU_DETAILS = b"ID,Process ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n"


def test_ncus_details_with_too_many_metrics_are_refused():
    rows = b"".join(b"0,1,k,m%d,,1\n" % number for number in range(20_001))
    assert "the limit is 20,000 metrics" in fed(["report"], NCU_DETAILS + rows)[0]


def test_ncus_details_with_too_many_launches_are_refused():
    rows = b"".join(b"%d,1,k,m,,1\n" % number for number in range(100_000))
    text, _, peak = measured(["report"], NCU_DETAILS + rows)
    assert "the limit is 5,000,000 values" in text
    assert peak < 200 * MIB
