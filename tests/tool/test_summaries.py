"""Summary lines and whole graphs in the report's totals."""

import pytest
from command import end, gpuprofile, kernel, lines, process, report, saved


def summary(times, kind="kernel", name="k", **keys):
    return {
        "type": "summary",
        "kind": kind,
        "name": name,
        "start_ns": 0,
        "span_ns": 10**6,
        "count": len(times),
        "total_ns": sum(times),
        "min_ns": min(times),
        "max_ns": max(times),
        "histogram": [n for ns in sorted(set(times)) for n in (ns, times.count(ns))],
        **keys,
    }


def log(*records):
    return saved(lines(process(), *records, end()))


def test_summaries_and_launches_merge_into_the_totals_of_the_launches_alone():
    times = [1000 + n * n for n in range(300)]
    whole = report(log(*(kernel("k", 0, ns) for ns in times)))["kernels"]
    parts = [summary(times[:100]), summary(times[100:250])]
    assert report(log(*parts, *(kernel("k", 0, ns) for ns in times[250:])))["kernels"] == whole
    assert (whole[0]["count"], whole[0]["total_ns"]) == (300, sum(times))
    assert whole[0]["p99_ns"] == pytest.approx(times[296], rel=0.01)


def test_a_summary_leaves_the_shape_to_the_launches_in_either_order():
    records = [summary([9000]), kernel("k", 0, 10, grid=[4, 1, 1])]
    for order in (records, records[::-1]):
        (row,) = report(log(*order))["kernels"]
        assert (row["grid"], row["shape_varies"]) == ([4, 1, 1], False)


def test_recent_lines_are_not_counted_twice():
    (row,) = report(log(summary([10, 20]), {**kernel("k", 0, 20), "type": "recent"}))["kernels"]
    assert (row["count"], row["total_ns"]) == (2, 30)


def test_untimed_and_estimated_launches_are_marked():
    path = log(summary([100] * 8, count=10, untimed=2, estimated=6))
    (row,) = report(path)["kernels"]
    assert (row["count"], row["untimed"], row["estimated"], row["mean_ns"]) == (10, 2, 6, 100)
    text = gpuprofile("report", path).stdout
    assert "~800 ns" in text
    assert "6 launches are estimated" in text
    assert "2 launches have no time" in text


@pytest.mark.parametrize("form", ["prometheus", "folded"])
def test_an_export_says_how_many_of_its_times_are_estimates(form):
    sampled = gpuprofile("export", "--format", form, log(summary([100] * 8, estimated=6)))
    assert "times for 6 launches are estimates" in sampled.stderr
    gauge = 'gpuprofile_kernel_estimated_launches{kernel="k"} 6\n'
    assert (gauge in sampled.stdout) == (form == "prometheus")
    assert gpuprofile("export", "--format", form, log(summary([100] * 8))).stderr == ""


def test_copies_keep_their_bytes_and_bandwidth():
    result = report(log(summary([100, 300], "copy", "memcpyHtoD", bytes=800)))
    (row,) = result["copies"]
    assert (row["count"], row["bytes"], row["bytes_per_second"]) == (2, 800, 2e9)
    assert result["kernels"] == []


def test_whole_graphs_have_rows_apart_from_kernels():
    launch = {**kernel("graph", 0, 500, graph=2), "type": "graph"}
    result = report(log(launch, launch, summary([70], "graph", "graph")))
    assert [(row["graph"], row["total_ns"]) for row in result["graphs"]] == [(2, 1000), (None, 70)]
    assert result["kernels"] == []


def test_counts_too_large_to_add_do_not_wrap_round():
    most = 2**63 - 1
    (row,) = report(log(*[summary([5], count=most, untimed=-4, histogram=[5])] * 2))["kernels"]
    assert (row["count"], row["untimed"], row["total_ns"]) == (most, 0, 10)
