"""`report --by source` and `--kernel`, on logs whose answers follow from arithmetic."""

import json

import pytest
from command import end, gpuprofile, kernel, lines, process, report, saved
from test_namesakes import MM

HEADER = "/cuda/targets/x86_64-linux/include/atomics.hpp"


def samples(chain=(), name="k", keys=None, **stalls):
    """`chain` has a file, a line and its text, for the line and for each of its callers."""
    files, numbers, texts = zip(*chain, strict=True) if chain else ([], [], [])
    place = {"files": files, "lines": numbers, "texts": texts, "functions": ["f"] * len(files)}
    counts = {"reasons": list(stalls), "samples": list(stalls.values())}
    return {"type": "pc_samples", "name": name, **place, **counts, **(keys or {})}


def log_of(*records):
    return saved(lines(process(), *records, end()))


LOAD = ("/src/a.cu", 7, "x = in[i];")
CALL = ("/src/a.cu", 9, "y = helper(x);")
HELPER = ("/src/b.cuh", 2, "return sinf(x);")
SAMPLED = [
    kernel(gpu_ns=1000),
    samples([LOAD], keys={"count": 1}, long_scoreboard=100, wait=50),
    samples([LOAD], keys={"count": 2}, wait=150),
    samples([HELPER, CALL], math_pipe_throttle=500),
    samples([HELPER, LOAD], math_pipe_throttle=100),
    samples(wait=100),
]


def test_a_lines_share_is_of_all_its_kernels_samples_and_inlined_code_counts_at_its_caller_too():
    summary = report(log_of(*SAMPLED))
    keys = ("line", "share", "inlined_share", "gpu_ns", "stall_reason")
    assert [tuple(row[key] for key in keys) for row in summary["source_lines"]] == [
        (2, 0.6, 0, pytest.approx(600, abs=1), "math_pipe_throttle"),
        (7, 0.3, 0.1, pytest.approx(300, abs=1), "wait"),
        (9, 0, 0.5, 0, "math_pipe_throttle"),
    ]
    assert [caller["text"] for caller in summary["source_lines"][0]["inlined_at"]] == [CALL[2]]
    assert summary["sampled_kernels"] == [
        {"kernel": "k", "launches": 3, "samples": 1000, "gaps": []}
    ]


def test_the_text_gives_each_line_its_source_its_callers_and_what_its_stall_means():
    text = gpuprofile("report", "--by", "source", log_of(*SAMPLED)).stdout
    for part in (
        "b.cuh:2  math_pipe_throttle 100%",
        HELPER[2],
        f"inlined at a.cu:9 (50.0%)  {CALL[2]}",
        "the unit for this arithmetic is busy",
    ):
        assert part in text


def test_lines_are_ranked_by_time_and_not_by_samples():
    log = log_of(
        kernel("brief", gpu_ns=10),
        kernel("long", gpu_ns=1000),
        samples([LOAD], "brief", wait=900),
        samples([CALL], "long", wait=3),
    )
    assert [row["kernel"] for row in report(log)["source_lines"]] == ["long", "brief"]


def test_the_variants_of_a_compiled_kernel_keep_their_own_lines():
    def variant(regs, line):
        build = {"symbol": MM, "block": [128, 1, 1], "regs": regs}
        return [kernel("mm", gpu_ns=regs, **build), samples([line], "mm", build, wait=5)]

    rows = report(log_of(*variant(200, LOAD), *variant(40, CALL)))["source_lines"]
    assert [(row["kernel"], row["line"]) for row in rows] == [
        ("mm [200 regs]", 7),
        ("mm [40 regs]", 9),
    ]


def test_a_finding_points_at_the_users_line_that_shows_its_fault():
    load = "lts__d_atomic_input_cycles_active.{}.pct_of_peak_sustained_elapsed"
    counted = kernel(gpu_ns=10**6, counters={load.format("max"): 80, load.format("avg"): 1})
    atomic = samples(
        [(HEADER, 112, "return __uAtomicAdd(a, v);"), ("/src/a.cu", 8, "bump(h);")], lg_throttle=3
    )
    log = log_of(counted, samples([LOAD], long_scoreboard=900), atomic)
    (finding,) = report(log)["findings"]
    assert (finding["code"], finding["where"]["file"], finding["where"]["line"]) == (
        "atomics",
        "/src/a.cu",
        8,
    )
    assert "a.cu:8  bump(h);" in gpuprofile("report", log).stdout


def test_a_line_that_only_queues_behind_bank_conflicts_is_not_blamed_for_them():
    counted = kernel(
        gpu_ns=10**6, counters={"shared_ld_bank_conflict": 90, "shared_load_transactions": 100}
    )
    index = samples([("/src/a.cu", 3, "int x = threadIdx.x;")], mio_throttle=900)
    (finding,) = report(log_of(counted, index, samples([LOAD], mio_throttle=100)))["findings"]
    assert finding["where"]["line"] == LOAD[1]


def test_source_text_stays_text_and_uneven_lists_do_no_harm():
    odd = samples([("/a.cu", 1, "\x1b[2Jx" * 60)], wait=5) | {"samples": [5, 6], "lines": [1, 2]}
    text = gpuprofile(
        "report", "--by", "source", log_of(kernel(), odd, samples([LOAD], wait=-4))
    ).stdout
    assert "\x1b" not in text
    assert "5 samples" in text
    assert max(map(len, text.splitlines())) <= 100


def test_many_counters_are_listed_only_for_the_kernels_that_are_opened():
    counters = {f"count_{number}": number for number in range(40)}
    log = log_of(kernel("gemm", counters=counters), kernel("scan", counters=counters))
    usual = gpuprofile("report", log).stdout
    assert "count_39" not in usual
    assert "--kernel NAME" in usual
    opened = gpuprofile("report", "--kernel", "ge*", log).stdout
    assert (opened.count("count_39"), "scan" in opened) == (1, False)
    summary = json.loads(gpuprofile("report", "--json", "--kernel", "scan", log).stdout)
    assert [each["name"] for each in summary["kernels"]] == ["scan"]


def test_a_kernel_that_is_not_there_is_refused_with_the_nearest():
    result = gpuprofile("report", "--kernel", "gem", log_of(kernel("gemm")))
    assert result.returncode == 2
    assert 'no kernel "gem"; did you mean "gemm"?' in result.stderr


def test_without_samples_the_view_says_how_to_get_them():
    assert "--config source" in gpuprofile("report", "--by", "source", log_of(kernel())).stdout


def test_counters_that_differ_only_in_their_middle_are_told_apart():
    names = [
        f"lts__d_atomic_input_cycles_active.{way}.pct_of_peak_sustained_elapsed"
        for way in ("avg", "max")
    ]
    text = gpuprofile("report", log_of(kernel(counters=dict.fromkeys(names, 1)))).stdout
    assert (".avg." in text, ".max." in text) == (True, True)


def test_a_cut_says_that_the_samples_are_of_the_whole_run():
    assert "of the whole run" in gpuprofile("report", "--to", "1s", log_of(*SAMPLED)).stdout
