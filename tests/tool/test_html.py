"""The file that report --html writes. tests/page opens it in a browser."""

import gzip
import json
import os
import re
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from command import TOOL, end, gpuprofile, kernel, lines, process, report, saved
from timelines import MS, US, launched

LOG = lines(process(), kernel(), end())


def data_of(*records, options=()):
    """The page's figures and timeline, through a strict parser."""
    result = gpuprofile("report", "--html", "page.html", *options, saved(lines(*records)))
    assert result.returncode == 0, result.stderr
    text = Path("page.html").read_text(encoding="utf-8")
    assert len(text.encode()) < 10e6
    return [json.loads(part) for part in re.findall(r'json" id="\w+-data">([^<]*)</script>', text)]


def marks_of(lane):
    """Each mark's start, end, count and busy time."""
    for row in lane["rows"]:
        triples = [list(zip(*[iter(row[key])] * 3, strict=True)) for key in ("marks", "merged")]
        merged = {place: (count, busy) for place, count, busy in triples[1]}
        now = 0
        for place, (gap, length, _) in enumerate(triples[0]):
            now += gap + length
            yield now - length, now, *merged.get(place, (1, length))


def lanes_of(timeline, kind):
    return [lane for one in timeline["processes"] for lane in one["lanes"] if lane["kind"] == kind]


def test_the_page_comes_beside_the_usual_report_or_alone_on_stdout():
    log = saved(LOG)
    beside = gpuprofile("report", "--html", "page.html", "--json", log)
    assert json.loads(beside.stdout) == report(log)
    assert gpuprofile("report", "--html", "-", log).stdout == Path("page.html").read_text()
    assert "both go to stdout" in gpuprofile("report", "--html", "-", "--json", log).stderr


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("log.jsonl", "is one of the logs"),
        ("link.html", "is one of the logs"),
        ("other.jsonl", "is not a page"),
        ("no/folder.html", "cannot write no/folder.html"),
    ],
)
def test_a_bad_output_is_refused_and_no_log_is_lost(output, cause):
    logs = saved(LOG), saved(LOG, "other.jsonl")
    os.symlink("log.jsonl", "link.html")
    result = gpuprofile("report", "--html", output, "log.jsonl")
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
    assert [Path(log).read_bytes() for log in logs] == [LOG, LOG]


def test_a_failure_leaves_the_earlier_page_and_no_half_file():
    def small_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    page = saved(b"<earlier>", "page.html")
    full = gpuprofile("report", "--html", page, saved(LOG), preexec_fn=small_files)
    unreadable = gpuprofile("report", "--html", page, saved(b"not a log\n"))
    assert (full.returncode, unreadable.returncode) == (2, 2)
    assert "File too large" in full.stderr
    assert sorted(os.listdir()) == ["log.jsonl", "page.html"]
    assert Path(page).read_bytes() == b"<earlier>"


def test_a_signal_while_reading_leaves_no_half_file():
    os.mkfifo("log.jsonl")
    command = [TOOL, "report", "--html", "page.html", "log.jsonl"]
    with subprocess.Popen(command) as tool, open("log.jsonl", "wb"):
        assert len(os.listdir()) == 2
        tool.terminate()
        assert tool.wait(60) == -signal.SIGTERM
    assert os.listdir() == ["log.jsonl"]


def test_a_packed_page_replaces_an_earlier_one():
    page = saved(gzip.compress(b"<earlier>"), "page.html.gz")
    assert gpuprofile("report", "--html", page, saved(LOG)).returncode == 0
    assert gzip.decompress(Path(page).read_bytes()).startswith(b"<!doctype html>")


def test_thinning_keeps_the_count_the_busy_time_long_gaps_and_short_lanes():
    pause = 10**9
    many = [kernel("k", i * 30 + pause * (i >= 1001), 10 + i % 7, stream=1) for i in range(200_000)]
    few = [kernel("k", i * 30, 10, stream=2) for i in range(500)]
    _, timeline = data_of(*many, *few)
    thinned, whole = (list(marks_of(lane)) for lane in lanes_of(timeline, "stream"))
    assert len(thinned) + len(whole) <= 180_000
    assert sum(count for _, _, count, _ in thinned) == len(many)
    assert sum(busy for *_, busy in thinned) == sum(launch["gpu_ns"] for launch in many)
    assert max(stop - start for start, stop, *_ in thinned) < pause / 1000
    assert whole == [(i * 30, i * 30 + 10, 1, 10) for i in range(500)]


def test_thousands_of_long_names_streams_and_ranks_give_a_bounded_page_with_exact_totals():
    ranks = [process(f"r{rank}", rank=rank, world_size=3000) for rank in range(3000)]
    names = [f"{i}{'<' * 600}" for i in range(6000)]
    work = [kernel(name, 0, 5, proc=f"r{i % 20}", stream=i) for i, name in enumerate(names)]
    figures, timeline = data_of(*ranks, *work)
    assert len(figures["kernels"]) == figures["cut_to_rows"]
    totals = [figures[key] for key in ("kernel_count", "kernel_ns", "process_count")]
    assert totals == [6000, 30_000, 3000]
    lanes = [one["lanes"] for one in timeline["processes"] if one["lanes"]]
    assert [sum(lane["count"] for lane in own) for own in lanes] == [300] * 16
    assert lanes[0][-1]["id"] == "others"


def test_summaries_give_busy_time_and_a_graph_has_one_launch_call():
    interval = {"type": "interval", "device": 0, "start_ns": 0, "span_ns": 3000, "busy_ns": 750}
    nodes = [kernel("k", 3000 + i * 1000, graph=1, launch_ns=2000, cpu_ns=9) for i in range(3)]
    _, timeline = data_of(interval, *nodes)
    (only,) = timeline["processes"]
    assert timeline["use"] == [25] * 300 + [100] * 300
    counts = {lane["kind"]: lane["count"] for lane in only["lanes"]}
    assert counts == {"launches": 1, "stream": 3, "summarised": 1}


def test_extreme_times_stay_in_order():
    most = 2**63 - 1
    _, timeline = data_of(kernel("a", -most, most), kernel("b", most, most), kernel("c", 0, 0))
    first, second = marks_of(lanes_of(timeline, "stream")[0])
    assert 0 == first[0] < first[1] < second[0] < second[1]


@pytest.mark.parametrize("name", ["timm_one_loader_thread", "qwen_eager_decoding", "jobs/ddp_host"])
def test_making_a_page_changes_no_figure(name):
    log = Path(__file__).parents[1] / f"corpus/recorded/{name}.jsonl.gz"
    for cut in ([], ["--steps", "3:12"]):
        for form in (["--json"], []):
            beside = gpuprofile("report", "--html", "page.html", *form, *cut, log)
            assert beside.stdout == gpuprofile("report", *form, *cut, log).stdout


def test_the_gaps_that_are_drawn_add_up_to_the_idle_time_though_most_are_merged():
    work = [launched(f"k{i % 5}", i * 20 * US + (i // 1000) * MS, 9 * US) for i in range(70_000)]
    figures, timeline = data_of(process(), *work, end())
    (idle,) = lanes_of(timeline, "idle")
    gaps = list(marks_of(idle))
    assert len(gaps) < sum(count for _, _, count, _ in gaps) == len(work) - 1
    assert sum(busy for *_, busy in gaps) == figures["span_ns"] - figures["busy_ns"]
    (stream,) = lanes_of(timeline, "stream")
    alone = {start for start, _, count, _ in marks_of(stream) if count == 1}
    for gap in figures["gaps"]:
        start = gap["start_ns"] - timeline["origin_ns"]
        assert (start, start + gap["idle_ns"], 1, gap["idle_ns"]) in gaps
        assert start + gap["idle_ns"] in alone


def test_a_rank_that_a_finding_names_is_drawn_however_many_come_before_it():
    ranks = 2500
    log = []
    for rank in range(ranks):
        log += [process(f"r{rank}", rank=rank, world_size=ranks, job="1"), kernel()]
        log += [end()] if rank != ranks - 1 else []
    figures, timeline = data_of(*log)
    assert figures["findings"][0]["rank"] == ranks - 1
    assert timeline["examples"][0]["process_index"] == ranks - 1
    assert timeline["processes"][-1]["process_index"] == ranks - 1
    assert timeline["processes"][-1]["lanes"]
    assert (len(timeline["processes"]), timeline["active_processes"]) == (2048, ranks)


def test_every_launch_unlike_the_others_still_gives_a_page_under_10_mb():
    frames = [
        {"type": "frame", "frame": i, "kind": "python", "owner": "user", "line": i + 1}
        | {"function": f"f{i}{'<' * 20}", "source_file": f"/{'d' * 80}/{i}.py"}
        for i in range(20_000)
    ]
    stacks = [
        {"type": "call_stack", "stack": i, "frames": [(i * step) % 20_000 for step in range(1, 9)]}
        for i in range(60_000)
    ]
    work = [
        launched(f"{'k' * 90}{i % 9000}", i * 10**10, 10**9 + i, launch_ns=i * 9 * 10**9)
        | {"cpu_ns": 10**8 + i, "stack": i, "grid": [i + 1, 7, 7], "block": [32, 8, 1], "regs": 40}
        for i in range(60_000)
    ]
    figures, timeline = data_of(process(), *frames, *stacks, *work, end())
    assert sum(timeline["flames"]["work"][2::3]) == figures["kernel_ns"]


def test_no_source_needs_a_page():
    result = gpuprofile("report", "--no-source", saved(LOG))
    assert (result.returncode, result.stdout) == (2, "")
    assert "Give --html too" in result.stderr
