"""What the report says about logs that are in good order."""

import os
import pty
import random
import subprocess
import unicodedata

import pytest
from command import TOOL, end, gpuprofile, kernel, lines, process, report, saved

MIB = 1 << 20
SHAPE = {"grid": [32, 32, 1], "block": [256, 1, 1]}
RECORDS = [
    process(rank=3, command=["./a.out"]),
    {"type": "device", "device": 0, "name": "NVIDIA H100"},
    {"type": "symbol", "symbol": "f", "signature": "void saxpy<float>()"},
    {"type": "symbol", "symbol": "d", "signature": "void saxpy<double>()"},
    {"type": "counter", "name": "gld_request", "combine": "sum"},
    {"type": "copy", "name": "memcpyHtoD", "start_ns": 0, "gpu_ns": 40_000, "bytes": MIB},
    kernel("saxpy", 50_000, 10_000, symbol="f", counters={"gld_request": 1000}, **SHAPE),
    kernel("saxpy", 55_000, 20_000, symbol="f", counters={"gld_request": 3000}, **SHAPE),
    kernel("saxpy", 90_000, 10_000, symbol="d", **SHAPE),
    {"type": "memset", "name": "memset", "start_ns": 90_000, "gpu_ns": 2000, "bytes": 4096},
    {"type": "note", "level": "warning", "code": "odd", "text": "Mind the gap."},
    {"type": "note", "level": "info", "code": "dull", "text": "Nothing to mind."},
    end(kernels=3),
]


def columns(text):
    return sum(2 if unicodedata.east_asian_width(each) == "W" else 1 for each in text)


def test_json_has_exact_totals():
    result = report(saved(lines(*RECORDS)))
    keys = ("signature", "count", "total_ns", "min_ns", "max_ns")
    assert [[each[key] for key in keys] for each in result["kernels"]] == [
        ["void saxpy<float>()", 2, 30_000, 10_000, 20_000],
        ["void saxpy<double>()", 1, 10_000, 10_000, 10_000],
    ]
    assert result["kernels"][0]["counters"]["gld_request"]["value"] == 4000
    assert [(each["name"], each["total_ns"], each["bytes"]) for each in result["copies"]] == [
        ("memcpyHtoD", 40_000, MIB),
        ("memset", 2000, 4096),
    ]
    (only,) = result["processes"]
    assert (only["host"], only["pid"], only["rank"], only["complete"]) == ("n17", 42, 3, True)
    assert only["busy_ns"] == 40_000 + 25_000 + 10_000
    assert (result["findings"], result["skipped_lines"], result["simulated"]) == ([], 0, False)


def test_text_leads_with_busy_time_then_kernels_copies_and_warnings():
    text = gpuprofile("report", saved(lines(*RECORDS))).stdout
    assert text.startswith("GPU busy 75.0 µs of 100 µs")
    parts = ["saxpy<float>", "32×32 / 256", "4,000", "saxpy<double>", "26.2 GB/s", "Mind the gap."]
    assert sorted(parts, key=text.index) == parts
    assert "Nothing to mind" not in text


def test_a_rate_is_shown_in_units_that_a_person_would_pick():
    counter = {"type": "counter", "name": "loads", "unit": "byte/second", "combine": "mean"}
    log = saved(lines(counter, kernel(counters={"loads": 1.5e12})))
    assert "loads  1.50 TB/s" in gpuprofile("report", log).stdout


def test_the_order_of_lines_does_not_matter():
    records = [{**each, "proc": proc} for proc in "pq" for each in RECORDS]
    records += [kernel("tied", grid=[size, 1, 1], proc="p") for size in (1, 2, 3)]
    expected = report(saved(lines(*records)))
    for seed in range(5):
        random.Random(seed).shuffle(records)
        assert report(saved(lines(*records))) == expected


def test_a_line_with_no_proc_belongs_to_the_last_process():
    first = [process("p", rank=0), kernel(gpu_ns=5), end()]
    second = [process(None, rank=1), kernel(gpu_ns=7), kernel(start_ns=100, gpu_ns=1, proc="p")]
    result = report(saved(lines(*first, *second)))
    assert [(each["busy_ns"], each["complete"]) for each in result["processes"]] == [
        (6, True),
        (7, False),
    ]
    assert [(each["code"], each["rank"]) for each in result["findings"]] == [("cut_off", 1)]


def test_kernels_past_the_top_are_added_up_in_one_row():
    log = saved(lines(*(kernel(f"k{n}", gpu_ns=n * 1000) for n in range(1, 6))))
    text = gpuprofile("report", "--top", "2", log).stdout
    assert "k3" not in text
    assert any("(3 more)" in line and "6.00 µs" in line for line in text.splitlines())


@pytest.mark.parametrize(
    "name",
    ["\x1b[2J\x9b", "two\nlines", "核" * 80, "x" * 65536, '"\\\0', "\u202eevil"],
    ids=["escape", "newline", "wide", "long", "quotes", "reversing"],
)
def test_odd_text_stays_text_and_fits(name):
    huge = 2**63 - 1
    log = saved(
        lines(
            process(host=name, command=[name]),
            {"type": "device", "name": name},
            {"type": "counter", "name": name, "unit": name},
            {"type": "note", "level": "warning", "code": name, "text": name},
            {"type": "copy", "name": name, "gpu_ns": 1, "bytes": huge},
            kernel(name, huge, huge, grid=[huge] * 3, block=[huge] * 3, counters={name: 1e300}),
            process("q"),
        )
    )
    assert report(log)["kernels"][0]["name"] == name
    for line in gpuprofile("report", log).stdout.split("\n"):
        assert line.isprintable()
        assert columns(line) <= 100


@pytest.mark.parametrize(
    ("record", "words"),
    [
        ({"type": "device", "name": "Simulated H100"}, "figures are simulated"),
        ({"type": "device", "name": "NVIDIA H100"}, "The log has no kernel launches"),
        (kernel(gpu_ns=0), "1 launch has no time"),
        (kernel(disturbed=True), "counting disturbed the time of 1 launch"),
        (end(lost=1200), "lack 1,200 records"),
    ],
)
def test_what_the_figures_lack_is_said(record, words):
    assert words in gpuprofile("report", saved(lines(process(), record))).stdout


@pytest.mark.parametrize(
    ("variables", "coloured"),
    [({}, True), ({"NO_COLOR": "1"}, False), ({"NO_COLOR": ""}, True), ({"TERM": "dumb"}, False)],
)
def test_a_terminal_gets_colour_unless_it_is_forbidden(variables, coloured):
    screen, terminal = pty.openpty()
    command = [TOOL, "report", saved(lines(kernel()))]
    subprocess.run(command, stdout=terminal, env={"TERM": "xterm", **variables}, check=True)
    assert (b"\x1b[" in os.read(screen, 4096)) == coloured
    os.close(screen)
    os.close(terminal)


def test_a_kernel_has_the_resources_of_its_longest_launch_and_the_mean_time_of_its_own_calls():
    brief = kernel(gpu_ns=5, cpu_ns=10, regs=32, smem_static=0, smem_dynamic=0, occupancy=1)
    long = brief | {"gpu_ns": 9, "cpu_ns": 30, "smem_dynamic": 4096, "occupancy": 0.25}
    in_graph = brief | {"cpu_ns": 9000, "graph": 1}
    for launches in ([brief, long, in_graph], [long, in_graph, brief]):
        (row,) = report(saved(lines(*launches)))["kernels"]
        keys = ("regs", "smem_bytes", "occupancy", "local_bytes", "mean_cpu_ns")
        assert [row[key] for key in keys] == [32, 4096, 0.25, None, 20]


def test_the_text_has_one_clock_for_all_ranks_and_the_json_says_how_to_get_to_it():
    second = 10**9
    ranks = [
        [process(f"r{rank}", rank=rank, world_size=2, job="1", epoch_ns=(50 + 3 * rank) * second)]
        + [kernel(start_ns=0, gpu_ns=second), kernel(start_ns=(2 + rank) * second, gpu_ns=second)]
        for rank in (0, 1)
    ]
    log = saved(lines(*ranks[0], end(), *ranks[1]))
    result = report(log)
    assert [each["shift_ns"] for each in result["processes"]] == [0, 3 * second]
    assert [(gap["process_index"], gap["start_ns"]) for gap in result["gaps"]] == [
        (1, second),
        (0, second),
    ]
    assert "last seen at 7.00 s" in result["findings"][0]["text"]
    assert "2.00 s 4.00 s" in " ".join(gpuprofile("report", "--by", "gap", log).stdout.split())
