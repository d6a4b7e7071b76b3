"""Traces that torch.profiler wrote on a real GPU, against its own totals and the program."""

import csv
import gzip
import io
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from command import gpuprofile, report, saved
from traces import RECORDED

NAMES = ["plain", "stacks", "gpu_only", "compiled", "ddp_rank0", "ddp_rank1"]


def recorded(name):
    return RECORDED / f"{name}.json.gz"


def own_totals(name, on):
    """The rows of key_averages(), as a count and nanoseconds."""
    rows = json.loads((RECORDED / f"{name}.totals").read_text())
    return {
        row["name"]: (row["count"], round(row["self_gpu_us"] * 1000))
        for row in rows
        if row["on"] == on and not row["annotation"]
    }


@pytest.mark.parametrize("name", NAMES)
def test_each_kernel_and_copy_has_pytorchs_own_count_and_time(name):
    result = report(recorded(name))
    theirs = own_totals(name, "CUDA")
    for old in [each for each in theirs if each.startswith(("Memcpy", "Memset"))]:
        theirs["memset" if "Memset" in old else "memcpy" + old.split()[1]] = theirs.pop(old)
    ours = {row["signature"]: (row["count"], row["total_ns"]) for row in result["kernels"]}
    ours |= {row["name"]: (row["count"], row["total_ns"]) for row in result["copies"]}
    assert len(ours) > 10
    assert ours == theirs
    assert result["read_problems"] == []


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"gpu_only"}))
def test_each_operator_has_pytorchs_own_time(name):
    ours = report("--by", "operator", recorded(name))["operators"]
    # PyTorch gives some calls to CUDA the kernels of an operator with the same id, a second time.
    rows = own_totals(name, "CPU").items()
    theirs = {key: ns for key, (_, ns) in rows if not key.startswith(("cuda", "INVALID"))}
    assert sum(theirs.values()) == sum(ns for _, ns in own_totals(name, "CUDA").values())
    assert len(theirs) > 5
    assert {row["name"]: row["gpu_ns"] for row in ours} == theirs


def test_an_operator_has_the_shapes_of_its_inputs():
    rows = report("--by", "operator", recorded("stacks"))["operators"]
    (shapes,) = [row["shapes"] for row in rows if row["name"] == "aten::addmm"]
    assert [(each["sizes"], each["count"]) for each in shapes] == [
        ("[[1024], [2048, 1024], [1024, 1024], [], []]", 16)
    ]


def test_backward_work_counts_for_the_function_of_its_forward_operator():
    result = report("--by", "line", recorded("stacks"))
    rows = {row["function"]: row for row in result["lines"]}
    assert {row["file"] for row in rows.values()} == {"traced.py"}
    # Outside the model, a step only copies the batch, starts backward, updates and reads the loss.
    assert rows["step"]["count"] == 8 * 4
    assert rows["predict"]["count"] == sum(row["count"] for row in result["lines"]) - 8 * 4
    assert result["no_line"]["count"] == 0
    text = gpuprofile("report", "--by", "line", recorded("stacks")).stdout
    assert "records functions and not their lines" in text


def test_the_function_that_sleeps_is_the_first_finding():
    first = report(recorded("stacks"))["findings"][0]
    assert (first["code"], first["where"]["function"]) == ("host_bound", "read_batch")


def test_a_folder_of_ranks_shows_the_late_one_and_their_collectives():
    Path("job").mkdir()
    for rank in range(2):
        shutil.copy(recorded(f"ddp_rank{rank}"), "job")
    result = report("job")
    first = result["findings"][0]
    assert (first["code"], first["rank"], first["cause"]) == ("straggler", 1, "host")
    (row,) = result["collectives"]
    # Each of two layers is one bucket, on two ranks in eight steps.
    assert (row["op"], row["ranks"], row["count"]) == ("all_reduce", 2, 2 * 2 * 8)
    assert row["bytes"] == (1024 * 1024 + 1024) * 4
    assert 0.5 < row["wait_ns"] / row["total_ns"] < 1


def test_one_ranks_trace_is_no_failure_of_the_others():
    result = report(recorded("ddp_rank0"))
    assert "missing_rank" not in [each["code"] for each in result["findings"]]
    assert "other_ranks" in [each["code"] for each in result["missing"]]


def test_steps_are_the_profilers():
    whole, cut = (report(*words, recorded("plain")) for words in ([], ["--steps", "3:5"]))
    assert [4 * row["count"] for row in cut["kernels"][:1]] == [whole["kernels"][0]["count"]]


def rewritten(text, form):
    data = json.loads(text)
    if form == "events reversed":
        data["traceEvents"].reverse()
    return json.dumps(data, sort_keys=form == "keys sorted", indent=2 if "keys" in form else None)


@pytest.mark.parametrize("form", ["one line", "keys sorted", "events reversed"])
def test_a_trace_that_was_saved_again_gives_the_same_report(form):
    text = gzip.decompress(recorded("stacks").read_bytes())
    first = report("--by", "line", saved(text, "trace.json"))
    saved(b"\xef\xbb\xbf" + rewritten(text, form).replace("\n", "\r\n").encode(), "trace.json")
    assert report("--by", "line", "trace.json") == first


def test_a_trace_and_its_compressed_copy_count_once():
    plain = saved(gzip.decompress(recorded("stacks").read_bytes()), "trace.json")
    both = report(plain, recorded("stacks"))
    assert both["kernels"] == report(plain)["kernels"]


def test_ranks_that_cat_has_joined_are_each_read():
    ranks = [recorded(f"ddp_rank{rank}") for rank in range(2)]
    joined = saved(b"".join(path.read_bytes() for path in ranks), "both.json.gz")
    assert report(joined)["collectives"] == report(*ranks)["collectives"]


def test_diff_matches_every_kernel_of_two_traces():
    result = gpuprofile("diff", "--json", recorded("plain"), recorded("stacks"))
    changes = json.loads(result.stdout)["changes"]
    assert len(changes) == len(own_totals("plain", "CUDA"))
    assert all(each["old"]["count"] == each["new"]["count"] for each in changes)


def exported(form):
    result = gpuprofile("export", "--format", form, recorded("stacks"))
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_exports_and_the_page_have_all_the_work():
    theirs = own_totals("stacks", "CUDA").values()
    count, total_ns = (sum(each) for each in zip(*theirs, strict=True))
    rows = list(csv.DictReader(io.StringIO(exported("csv"))))
    assert (len(rows), sum(int(row["gpu_ns"]) for row in rows)) == (count, total_ns)
    kinds = Counter(each.get("cat") for each in json.loads(exported("chrome"))["traceEvents"])
    assert kinds["kernel"] + kinds["gpu_memcpy"] + kinds["gpu_memset"] == count
    assert "predict" in exported("folded")
    assert gpuprofile("report", "--html", "page.html", recorded("stacks")).returncode == 0
    assert "read_batch" in Path("page.html").read_text()


def test_an_export_replaces_an_earlier_one_but_never_a_trace():
    words = ["export", "--format", "chrome", recorded("plain"), "-o"]
    assert [gpuprofile(*words, "ours.json").returncode for _ in range(2)] == [0, 0]
    theirs = shutil.copy(recorded("stacks"), "theirs.json.gz")
    assert "would be lost" in gpuprofile(*words, theirs).stderr
    assert "gpuprofile's own export" in gpuprofile("report", "ours.json").stderr
