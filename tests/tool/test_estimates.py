"""The errors of estimates, the time that they leave unknown, and a killed process's checkpoints."""

import json

from command import end, gpuprofile, lines, process, report, saved
from test_summaries import log, summary

MS = 10**6


def estimate(**keys):
    return summary([MS] * 100, estimated=90, **keys)


def interval(**keys):
    return {"type": "interval", "device": 0, "start_ns": 0, "span_ns": 400 * MS} | keys


def checkpoint(**lists):
    return {"type": "checkpoint", "start_ns": MS, "span_ns": 4000 * MS} | lists


def killed(*records):
    return saved(lines(process(), *records))


def totals(*paths):
    return {row["name"]: (row["count"], row["total_ns"]) for row in report(*paths)["kernels"]}


def test_biases_add_up_and_chance_averages_out():
    path = log(estimate(error_ns=4 * MS, bias_ns=MS), estimate(error_ns=5 * MS, bias_ns=MS))
    (row,) = report(path)["kernels"]
    assert row["error_ns"] == 2 * MS + 5 * MS
    assert "~ ±3.5%, from 20 timed launches" in gpuprofile("report", path).stdout


def test_the_row_for_the_other_kernels_is_marked_if_it_holds_an_estimate():
    path = log(summary([MS] * 900, name="largest"), estimate())
    text = gpuprofile("report", "--top", "1", path).stdout
    (row,) = (line for line in text.splitlines() if "(1 more)" in line)
    assert "~100 ms" in row


def test_an_estimate_of_release_0_1_has_no_error_rather_than_none_at_all():
    result = report(log(estimate(), interval(busy_ns=100 * MS, estimated=True)))
    assert (result["kernels"][0]["error_ns"], result["busy_error_ns"]) == (None, None)


def test_time_that_no_estimate_explains_is_told_in_each_form():
    doubts = {"error_ns": 8 * MS, "bias_ns": 2 * MS}
    busy = interval(busy_ns=100 * MS, estimated=True, unknown_ns=200 * MS, **doubts)
    path = saved(lines(process(), estimate(**doubts), busy, end() | {"time_ns": 400 * MS}))
    (unknown,) = (row for row in report(path)["idle"] if row["cause"] == "unknown")
    assert unknown["unseen_ns"] == 200 * MS
    words = " ".join(gpuprofile("report", path).stdout.split())
    assert "For another 200 ms (50.0%)" in words
    assert "detail = launches and [trace] sample = 100%." in words
    (job,) = json.loads(gpuprofile("report", "--json", "--by", "job", path).stdout)["jobs"]
    assert (job["busy_error_ns"], job["unknown_ns"]) == (8 * MS, 200 * MS)
    text = gpuprofile("export", "--format", "prometheus", path).stdout
    gauges = {line.split("{")[0]: line.split()[-1] for line in text.splitlines()}
    assert float(gauges["gpuprofile_kernel_error_seconds"]) == 0.008
    assert float(gauges["gpuprofile_job_busy_error_seconds"]) == 0.008
    assert float(gauges["gpuprofile_job_unknown_seconds"]) == 0.2


ROWS = [summary([MS], name="a", row=0), summary([MS], name="b", row=1)]
EARLY = checkpoint(counts=[2], totals_us=[2000])
LATE = checkpoint(counts=[5, 3], totals_us=[5000, 9000])


def test_only_a_killed_processs_last_checkpoint_counts():
    assert totals(killed(*ROWS, EARLY, LATE)) == {"a": (6, 6 * MS), "b": (4, 10 * MS)}
    assert totals(log(*ROWS, EARLY, LATE)) == {"a": (1, MS), "b": (1, MS)}


def test_a_kill_between_two_summaries_counts_no_launch_twice():
    path = killed(*ROWS, LATE, summary([MS] * 7, name="a", row=0))
    assert totals(path) == {"a": (8, 8 * MS), "b": (4, 10 * MS)}


def test_a_checkpoint_counts_once_though_its_log_was_copied_earlier():
    older = saved(lines(process(), *ROWS, EARLY), "older.jsonl")
    newer = saved(lines(process(), *ROWS, EARLY, LATE), "newer.jsonl")
    assert totals(older, newer) == totals(newer, older) == totals(newer)


def test_a_checkpoint_with_impossible_numbers_adds_nothing():
    odd = checkpoint(counts=[-4, 0, 7], totals_us=[2**62, 5, 5])
    assert totals(killed(*ROWS, odd)) == {"a": (1, MS), "b": (1, MS)}


def test_the_time_in_a_collective_that_never_ended_is_not_compute():
    stuck = {"type": "unfinished", "name": "ncclDevKernel_AllReduce", "id": 9, "reason": "stalled"}
    records = [summary([10**7]), interval(span_ns=5 * 10**9, busy_ns=3 * 10**9), stuck]
    (rank,) = report(saved(lines(process(), *records)))["processes"]
    assert (rank["compute_ns"], rank["communication_ns"]) == (10**7, 3 * 10**9 - 10**7)
