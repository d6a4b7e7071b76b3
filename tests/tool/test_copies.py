"""Logs as people handle them: copied, packed, joined, cut and piped."""

import gzip
import json
import os
import random
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from command import TOOL, end, gpuprofile, kernel, lines, process, report, saved, zstd


def log_lines(proc="p", count=50):
    """Launch n takes n + 1 ns, so that the total tells which of them were counted."""
    launches = [kernel("k", 10**6 * n, n + 1, proc=proc, id=n) for n in range(count)]
    records = [process(proc), *launches, end(proc=proc, kernels=count)]
    return [json.dumps(record, separators=(",", ":")).encode() + b"\n" for record in records]


def totals(result):
    return tuple(sum(each[key] for each in result["kernels"]) for key in ("count", "total_ns"))


LINES = log_lines()
WHOLE = b"".join(LINES)
ALL = (50, 50 * 51 // 2)
OTHER = b"".join(log_lines("q"))
PACKERS = [pytest.param(zstd, id="zstd"), pytest.param(gzip.compress, id="gzip")]
COPIES = {
    "copy": WHOLE,
    "zstd": zstd(WHOLE),
    "gzip": gzip.compress(WHOLE),
    "early copy": b"".join(LINES[:20]),
    "torn copy": b"".join(LINES[:20])[:-9],
    "lines cut out": b"".join(LINES[:10] + LINES[30:]),
    "tail": b"".join(LINES[30:]),
    "reversed": b"".join(reversed(LINES)),
    "respelled": lines(*(dict(reversed(json.loads(line).items())) for line in LINES)),
    "joined with itself": WHOLE * 2,
}


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
@pytest.mark.parametrize("name", ["a.jsonl", "z.jsonl"], ids=["read first", "read last"])
def test_a_process_counts_once_and_in_full_beside_any_copy(copy, name):
    saved(WHOLE, "logs/m.jsonl")
    saved(copy, f"logs/{name}")
    result = gpuprofile("report", "--json", "logs")
    figures = json.loads(result.stdout)
    assert (totals(figures), figures["read_problems"]) == (ALL, [])
    assert "cut_off" not in [finding["code"] for finding in figures["findings"]]
    assert result.stderr.count("counts once") == 1

    top = gpuprofile("top", "logs")
    assert (top.stdout.split()[-1], "counts once" in top.stderr) == ("50", True)
    assert len(gpuprofile("export", "logs").stdout.splitlines()) == 1 + 50
    assert gpuprofile("diff", "--fail-above", "1%", "logs/m.jsonl", "logs").returncode == 0


@pytest.mark.parametrize("first", [WHOLE, COPIES["early copy"], COPIES["torn copy"]])
def test_a_process_that_is_twice_in_a_pipe_counts_once(first):
    result = gpuprofile("report", "--json", "-", input=(first + WHOLE + OTHER).decode())
    assert totals(json.loads(result.stdout)) == (2 * ALL[0], 2 * ALL[1])
    assert "twice in /dev/stdin" in result.stderr


def test_a_joined_file_beside_its_parts_adds_nothing():
    logs = saved(WHOLE, "a.jsonl"), saved(WHOLE + OTHER, "all.jsonl"), saved(OTHER, "b.jsonl")
    result = gpuprofile("report", "--json", *logs)
    assert totals(json.loads(result.stdout)) == (2 * ALL[0], 2 * ALL[1])
    assert "2 processes are there more than once" in result.stderr


PREAMBLE = LINES[0] + lines(
    {"type": "note", "proc": "p", "level": "info", "code": "window_opened", "time_ns": 0},
    {"type": "unseen", "proc": "p", "time_ns": 10**9, "reason": "device_launch"},
    {"type": "module", "proc": "p", "module": 1, "path": "app"},
    {"type": "frame", "proc": "p", "frame": 2, "kind": "native", "module": 1, "offset": 16},
    {"type": "call_stack", "proc": "p", "stack": 3, "frames": [2]},
)


@pytest.mark.parametrize("repeated", [b"", PREAMBLE], ids=["split", "begun again"])
def test_the_parts_of_one_log_add_up_with_no_word(repeated):
    first, second = PREAMBLE + b"".join(LINES[1:20]), repeated + b"".join(LINES[20:])
    parts = saved(first, "a.jsonl"), saved(second)
    result = gpuprofile("report", "--json", *parts)
    assert (totals(json.loads(result.stdout)), result.stderr) == (ALL, "")


@pytest.mark.parametrize("seed", range(5))
def test_any_overlapping_parts_give_their_union(seed):
    chance = random.Random(seed)
    parts = [chance.sample(range(50), chance.randint(1, 40)) for _ in range(4)]
    for number, part in enumerate(parts):
        saved(b"".join(LINES[1 + n] for n in part), f"logs/{number}.jsonl")
    union = set().union(*parts)
    assert totals(report("logs")) == (len(union), sum(n + 1 for n in union))


@pytest.mark.parametrize("folder", [".", "/nowhere"], ids=["spilled", "kept in memory"])
def test_copies_of_a_long_log_count_once(folder):
    count = 300_000
    many = log_lines(count=count)
    for number, copy in enumerate([many[:200_000], many, many[:9] + many[1000:]]):
        saved(b"".join(copy), f"logs/{number}.jsonl")
    screen = gpuprofile("top", "logs", env=os.environ | {"TMPDIR": folder}).stdout
    assert screen.split()[-1] == f"{count:,}"


@pytest.mark.parametrize("order", [1, -1])
def test_a_log_named_beside_its_export_counts_once(order):
    gpuprofile("export", "-o", "out.csv", saved(WHOLE))
    assert report(*["log.jsonl", "out.csv"][::order]) == report("log.jsonl")


def test_an_old_log_beside_its_gzipped_form_counts_once():
    def old(gputime):
        return f"# CUDA_PROFILE_LOG_VERSION 2.0\nmethod,gputime\nk,{gputime}\n".encode()

    saved(old("1.500"), "logs/cuda_profile_0.log")
    saved(gzip.compress(old("1.500")), "logs/cuda_profile_0.log.gz")
    saved(gzip.compress(old("2.250")), "logs/cuda_profile_1.log.gz")
    assert totals(report("logs")) == (2, 3750)


@pytest.mark.parametrize(
    ("kept", "said"),
    [
        (LINES[:11] + LINES[41:], "holds 20 kernel launches, but its end line counts 50"),
        (LINES[:11] + LINES[1:], "holds 60 kernel launches, but its end line counts 50"),
    ],
    ids=["cut out", "doubled"],
)
def test_a_log_that_does_not_add_up_to_its_end_line_is_named(kept, said):
    log = saved(b"".join(kept))
    for words in (["report"], ["export"], ["diff", saved(WHOLE, "whole.jsonl")]):
        assert f"log.jsonl: the log of pid 42 {said}" in gpuprofile(*words, log).stderr
    assert said.split(",")[0] in gpuprofile("top", log).stdout
    assert said in report(log)["read_problems"][0]
    caveats = json.loads(gpuprofile("diff", "--json", "whole.jsonl", log).stdout)["warnings"]
    assert "read_problem" in [caveat["code"] for caveat in caveats]


@pytest.mark.parametrize(
    ("kernels", "lost", "agrees"),
    [(8, 0, True), (7, 0, False), (9, 0, False), (11, 3, True), (8, 3, True), (12, 3, False)],
)
def test_the_end_line_counts_summaries_of_kernels_and_lines_that_were_lost(kernels, lost, agrees):
    summary = {"type": "summary", "name": "k", "start_ns": 0, "span_ns": 9, "count": 7}
    others = [summary | {"kind": "copy"}, {"type": "recent", "name": "k"}]
    records = [process(), kernel(), summary | {"kind": "kernel"}, *others]
    log = saved(lines(*records, end(kernels=kernels, lost=lost)))
    assert (report(log)["read_problems"] == []) == agrees


def test_neither_a_killed_job_nor_a_choice_of_launches_is_taken_for_lost_lines():
    assert gpuprofile("report", saved(b"".join(LINES[:20]))).stderr == ""
    result = gpuprofile("export", "--to", "10ms", "--kernel", "k", saved(WHOLE))
    assert (len(result.stdout.splitlines()), result.stderr) == (1 + 10, "")


def test_a_log_that_was_saved_as_other_json_is_refused_with_the_remedy():
    result = gpuprofile("report", saved(json.dumps([process(), kernel()], indent=2).encode()))
    assert (result.returncode, "jq -c" in result.stderr) == (2, True)


def test_gzip_is_found_in_a_folder_and_may_have_several_members():
    saved(gzip.compress(WHOLE[:100]) + gzip.compress(WHOLE[100:]), "logs/a.jsonl.gz")
    assert report("logs") == report(saved(WHOLE))


@pytest.mark.parametrize("packers", [(zstd, gzip.compress), (gzip.compress, zstd)])
def test_logs_that_were_packed_in_different_ways_can_be_joined(packers):
    joined = b"".join(pack(log) for pack, log in zip(packers, [WHOLE, OTHER], strict=True))
    assert report(saved(joined)) == report(saved(WHOLE + OTHER))


@pytest.mark.parametrize("pack", PACKERS)
def test_a_whole_frame_is_read_wherever_the_one_before_it_is_torn(pack):
    torn = pack(b"".join(LINES[20:]))
    for size in range(1, len(torn), 7):
        data = pack(b"".join(LINES[:20])) + torn[:size] + pack(OTHER)
        result = gpuprofile("export", saved(data))
        rows = [row.split(",") for row in result.stdout.splitlines()[1:]]
        times = {proc: [int(row[3]) for row in rows if proc in row] for proc in "pq"}
        assert times["q"] == list(range(1, 51)), size
        assert times["p"] == list(range(1, max(len(times["p"]), 19) + 1)), size
        assert "What follows it was read" in result.stderr


def test_a_magic_number_that_starts_no_frame_is_part_of_the_data():
    data = b"".join([*LINES[:20], b"\x1f\x8b\x08\x00 noise\n", *LINES[20:]])
    result = report(saved(gzip.compress(data, compresslevel=0)))
    assert (totals(result), result["skipped_lines"], result["read_problems"]) == (ALL, 1, [])


def test_gzip_with_a_wrong_checksum_is_named():
    data = bytearray(gzip.compress(WHOLE))
    data[-6] ^= 1
    assert "gzip: incorrect data check" in report(saved(bytes(data)))["read_problems"][0]


@pytest.mark.parametrize("pack", [bytes, *PACKERS])
def test_a_dash_is_stdin_even_where_that_is_a_socket(pack):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(pack(WHOLE))
        ours.shutdown(socket.SHUT_WR)
        assert totals(json.loads(gpuprofile("report", "--json", "-", stdin=theirs).stdout)) == ALL


def test_top_reads_more_logs_than_it_may_open_in_little_memory():
    """200 MB for 20,000 logs is 10 kB for each."""
    body = lines(*(kernel("k", n * 10**9) for n in range(100)))
    for number in range(4000):
        saved(gzip.compress(lines(process(f"p{number}")) + body), f"logs/{number}.jsonl.gz")
    # A child's peak starts at its parent's, so the parent must be small.
    script = 'ulimit -n 64; "$0" -S -c "$1" "$2" top logs'
    measure = (
        "import os, sys; pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ);"
        "open('peak_kib', 'w').write(str(os.wait4(pid, 0)[2].ru_maxrss))"
    )
    command = ["sh", "-c", script, sys.executable, measure, TOOL]
    screen = subprocess.check_output(command, encoding="utf-8")
    assert screen.split()[-1] == "400,000"
    assert int(Path("peak_kib").read_text()) * 1024 < 4000 * 10_000
