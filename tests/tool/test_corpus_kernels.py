"""Hot lines and limiters from a real GPU, against Nsight Compute's for the same kernels."""

import json
from functools import cache
from pathlib import Path

import pytest
from command import gpuprofile, report

RECORDED = Path(__file__).parents[1] / "corpus/recorded/kernels"
NCU = json.loads((RECORDED / "ncu.json").read_text())
IN_TRITON = ["normalise", "ripples"]
IN_CUDA = sorted(NCU.keys() - {*IN_TRITON, "scramble"})
PRESETS = ["overview", "memory", "compute", "stalls", "roofline", "full"]
# Two of ncu's own runs may rank shares that are this close either way.
TIE = 0.03


@cache
def recorded(name):
    return report(RECORDED / f"{name}.jsonl.gz")


def lines_of(log, kernel):
    """Of its first variant, which is the one that ncu saw."""
    rows = [row for row in recorded(log)["source_lines"] if row["kernel"].split(" [")[0] == kernel]
    variant = min(row["kernel"] for row in rows)
    return {
        f"{Path(row['file']).name}:{row['line']}": row for row in rows if row["kernel"] == variant
    }


@pytest.mark.parametrize(
    ("log", "kernel"),
    [(log, kernel) for log in ("source", "graph", "full") for kernel in IN_CUDA]
    + [("triton", kernel) for kernel in IN_TRITON],
)
def test_the_top_line_and_its_stall_reason_are_ncus_and_shares_are_within_10_points(log, kernel):
    ours, theirs = lines_of(log, kernel), NCU[kernel]["lines"]
    top, row = next(iter(ours.items()))
    (same,) = [line for line in theirs if line["line"] == top]
    assert same["share"] >= theirs[0]["share"] - TIE
    assert same["stalls"][row["stall_reason"]] >= max(same["stalls"].values()) - TIE
    for line in theirs:
        own, inlined = ours[line["line"]]["share"], ours[line["line"]]["inlined_share"]
        # ncu lists only some inlined instructions at their caller too.
        assert own - 0.1 <= line["share"] <= own + inlined + 0.1


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_gives_ncus_limiter_or_none(preset):
    named = {
        each["kernel"]: each["limiter"] for each in recorded(preset)["limits"] if each["limiter"]
    }
    assert named == {kernel: NCU[kernel]["limiter"] for kernel in named}
    assert len(named) >= (5 if preset == "overview" else 9)


def test_findings_point_at_the_lines_that_hold_their_faults():
    summary = recorded("full")
    texts = {(row["file"], row["line"]): row.get("text") for row in summary["source_lines"]}
    found = {
        (each["code"], each["kernel"]): texts[each["where"]["file"], each["where"]["line"]]
        for each in summary["findings"]
        if each["code"] in ("atomics", "bank_conflicts", "divergence", "uncoalesced")
    }
    assert "atomicAdd(" in found.pop(("atomics", "count_bins"))
    assert "tile[" in found.pop(("bank_conflicts", "turn_tiles<0>"))
    assert "0.999F" in found.pop(("divergence", "uneven_lanes"))
    assert "row[column]" in found.pop(("uncoalesced", "sum_rows"))
    assert found == {}


def test_a_kernel_that_nvrtc_compiled_from_a_string_has_its_line():
    top = recorded("nvrtc")["source_lines"][0]
    assert (top["kernel"], top["line"], top["share"] > 0.8) == ("halve_often", 4, True)


def test_the_full_report_takes_less_than_a_screen_for_each_kernel():
    text = gpuprofile("report", RECORDED / "full.jsonl.gz").stdout
    assert len(text.splitlines()) < 24 * len(recorded("full")["kernels"])
