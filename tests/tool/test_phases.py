"""Phases, kinds of step, and the options that cut a run."""

import json

import pytest
from command import end, gpuprofile, lines, process, report, saved
from timelines import MS, US, call, codes, launched, nvtx, report_on

LAYER = ["norm", "qkv", "attend", "project", "up", "down"]
TRAIN = ["embed", *LAYER * 3, "loss", *[f"{name}_backward" for name in LAYER] * 3, "adam"]


def in_a_row(names, start_ns=0):
    return [launched(name, start_ns + i * MS, MS) for i, name in enumerate(names)]


def with_start_and_end():
    """3 ms of set-up in a second, 20 steps of 39 ms, and 2 ms of saving after a pause of 98."""
    yield from (launched("trial", i * 400 * MS, MS) for i in range(3))
    yield from in_a_row(TRAIN * 20, 1000 * MS)
    yield launched("save", 1878 * MS, 2 * MS)


def log_of(*records, name="log.jsonl", **about):
    return saved(lines(process(**about), *records, end()), name)


def phases_of(result):
    return [(p["name"], p["start_ns"], p["span_ns"], p["busy_ns"]) for p in result["phases"]]


def test_a_run_has_three_phases_and_its_json_stays_that_of_the_whole():
    result = report_on(*with_start_and_end())
    assert phases_of(result) == [
        ("start", 0, 1000 * MS, 3 * MS),
        ("steady", 1000 * MS, 780 * MS, 780 * MS),
        ("end", 1780 * MS, 100 * MS, 2 * MS),
    ]
    assert (result["busy_ns"], result["span_ns"]) == (785 * MS, 1880 * MS)


@pytest.mark.parametrize("piped", [False, True])
def test_the_text_leads_with_the_loop_and_lists_the_other_work_apart(piped):
    log = log_of(*with_start_and_end())
    with open(log) as file:
        text = gpuprofile("report", *(["-"] if piped else [log]), input=file.read()).stdout
    assert text.startswith("GPU busy 780 ms of 780 ms in the steady loop")
    assert "Start-up  1.00 s, 0.3% busy" in text
    loop, outside = text.split("Outside the steady loop")
    assert ("trial" in loop, "trial" in outside, "save" in outside) == (False, True, True)


def test_the_text_of_a_block_is_of_all_its_work():
    text = gpuprofile("report", log_of(*with_start_and_end(), block_only=True)).stdout
    assert text.startswith("GPU busy 785 ms of 1.88 s from first operation to last")
    assert ("20 steps" in text, "Outside the steady loop" in text) == (True, False)


def test_a_block_in_which_a_kernel_only_recurs_has_no_steps():
    names = [name for i in range(12) for name in ("fill", f"gather_{i}", f"scatter_{i}")]
    loops = [
        "Loop " in gpuprofile("report", log_of(*in_a_row(names), block_only=is_block)).stdout
        for is_block in (False, True)
    ]
    assert loops == [True, False]


def test_one_long_kernel_before_a_brief_loop_is_not_a_start_up():
    log = log_of(launched("solve", 0, 900 * MS), *in_a_row(LAYER * 10, 900 * MS))
    assert gpuprofile("report", log).stdout.startswith("GPU busy 960 ms of 960 ms from first")


def test_a_run_that_is_too_short_says_so():
    log = log_of(*in_a_row(TRAIN[:5]))
    assert report(log)["phases"] == []
    assert "No steps or phases" in gpuprofile("report", log).stdout


def kinds_of(names):
    (steps,) = report_on(*in_a_row(names))["steps"]
    return [(kind["count"], kind["typical"]["operations"]) for kind in steps["kinds"]]


@pytest.mark.parametrize("first", ["embed", "embed_for_eval"])
def test_validation_is_another_kind_of_step(first):
    evaluate = [first, *[f"{name}_fp32" for name in LAYER] * 3, "loss"]
    assert kinds_of((TRAIN * 12 + evaluate * 5) * 3) == [(36, 39), (15, 20)]


def test_prefill_is_another_kind_of_step_and_its_layers_are_none():
    prefill = ["embed", *["norm", "qkv_wide", "attend", "up_wide", "down_wide"] * 4, "argmax"]
    decode = ["embed", *["norm", "qkv", "attend", "up", "down"] * 4, "argmax"]
    assert kinds_of((prefill + decode * 15) * 3) == [(45, 22), (3, 22)]


def test_batches_whose_gradients_are_added_up_are_one_step():
    assert kinds_of((TRAIN[:-1] * 4 + ["adam"]) * 10) == [(10, 153)]


def test_a_loop_of_whole_graphs_counts_for_more_than_its_eager_warm_up():
    warm_up = [launched(name, i * 10 * US, US) for i, name in enumerate(TRAIN * 5)]
    graphs = [launched("graph", (10 + i) * MS, MS, type="graph", graph=1) for i in range(30)]
    result = report_on(*warm_up, *graphs)
    assert (result["steps"][0]["count"], codes(result)) == (30, [])


def test_steps_that_are_slow_only_at_first_are_the_start_up_though_they_are_half():
    records = []
    for step in range(40):
        records += in_a_row(LAYER, step * 6 * MS + min(step + 1, 20) * 30 * MS)
    result = report_on(*records)
    assert (result["steps"][0]["warm_up_count"], codes(result)) == (20, [])


def test_an_autotuners_trials_are_the_start_up_though_they_take_longest():
    trials = in_a_row(["clear", "mm"] * 300)
    loads = [call("load", at * MS - 10 * US, US, name="cuModuleLoadData") for at in (200, 400)]
    result = report_on(*trials, *loads, *in_a_row(["mm", "relu", "add"] * 20, 2000 * MS))
    assert phases_of(result)[1] == ("steady", 2000 * MS, 60 * MS, 60 * MS)


def cut(*words):
    return json.loads(gpuprofile("report", "--json", *words).stdout)


@pytest.mark.parametrize(
    ("words", "steps"),
    [
        (["--steps", "5:9"], 4),
        (["--steps", "19:"], 1),
        (["--steps=:2"], 2),
        (["--from", "1039ms", "--to", "1156ms"], 3),
        (["--steps", "0:10", "--from", "1.195s"], 5),
    ],
)
def test_a_cut_has_the_work_of_its_steps(words, steps):
    result = cut(*words, log_of(*with_start_and_end()))
    assert (result["busy_ns"], result["steps"][0]["count"]) == (steps * 39 * MS, steps)


def test_a_cut_keeps_the_steps_numbers_and_has_its_own_findings():
    records = []
    for step in range(60):
        start = step * 10 * MS + max(step - 29, 0) * 20 * MS
        records += [nvtx(f"step_{100 + step}", start - 10 * US, MS), launched("k", start, 10 * MS)]
    log = log_of(*records)
    early, late = (cut("--steps", steps, log) for steps in ("105:125", "135:155"))
    assert (codes(early), codes(late)) == ([], ["host_bound"])
    assert 135 <= late["steps"][0]["typical"]["step"] < 155


def test_ranks_are_cut_on_one_clock_by_report_export_and_diff():
    for rank in range(2):
        about = {"proc": f"p{rank}", "rank": rank, "world_size": 2, "epoch_ns": rank * 30 * MS}
        log_of(*in_a_row(["k"] * 100), name=f"job/{rank}.jsonl", **about)
    assert [each["launches"] for each in cut("--to", "50ms", "job")["processes"]] == [50, 20]
    assert len(gpuprofile("export", "--to", "50ms", "job").stdout.splitlines()) == 1 + 70
    assert "70.0 ms" in gpuprofile("diff", "--to", "50ms", "job", "job").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--steps", "7"], "expected A:B"),
        (["--steps", "9:3"], "expected A:B"),
        (["--steps", "50:60"], "which are 0 to 19"),
        (["--from", "2s", "--to", "1s"], "--to must be later"),
    ],
)
def test_a_cut_that_cannot_be_made_says_why(words, message):
    result = gpuprofile("report", *words, log_of(*with_start_and_end()))
    assert (result.returncode, message in result.stderr) == (2, True)


def test_a_jobs_busy_share_is_of_the_time_in_which_it_was_traced():
    edges = [(10, "opened"), (20, "closed"), (80, "opened"), (90, "closed")]
    windows = [call("window", at * MS, 0, name=f"window_{edge}") for at, edge in edges]
    work = [launched("k", at * MS, 9 * MS, launch_ns=at * MS) for at in (10, 80)]
    (job,) = report_on(*windows, *work, by="job", epoch_ns=0)["jobs"]
    assert (job["busy_ns"], job["measured_ns"]) == (18 * MS, 20 * MS)


def paused_steps(names, count, start_ns, pause_ns, **keys):
    step_ns = len(names) * MS + pause_ns
    return [
        launched(name, start_ns + step * step_ns + at * MS, MS, **keys)
        for step in range(count)
        for at, name in enumerate(names)
    ]


@pytest.mark.parametrize(
    "records",
    [
        [*paused_steps("ab", 200, 0, 0), *paused_steps("cd", 100, 400 * MS, 20 * MS)],
        [*paused_steps("cd", 100, 0, 20 * MS), *paused_steps("ab", 200, 2200 * MS, 0)],
        [*paused_steps("ab", 450, 0, 10 * MS), *paused_steps("ab", 550, 5400 * MS, 0)],
        [*paused_steps("ab", 100, 0, 0), *paused_steps("cd", 30, 200 * MS, 40 * MS, device=1)],
    ],
    ids=["after", "before", "warm-up", "other device"],
)
def test_a_healthy_loop_does_not_hide_another_that_loses_much_of_the_run(records):
    assert codes(report_on(*records)) == ["host_bound"]


def test_a_trivial_loop_does_not_lead_the_report():
    log = log_of(*paused_steps("ab", 10, 0, 0), launched("solve", 3000 * MS, 2000 * MS))
    assert "GPU busy 2.02 s of 5.00 s from first operation" in gpuprofile("report", log).stdout


def test_the_first_step_of_a_cut_keeps_its_wait_for_input():
    log = log_of(*paused_steps("ab", 100, 0, 5 * MS))
    (steps,) = report("--steps", "10:11", log)["steps"]
    assert steps["typical"]["time_ns"] == 7 * MS
    assert "Cut to step 10." in gpuprofile("report", "--steps", "10:11", log).stdout


def test_a_cut_by_steps_keeps_the_last_steps_work_on_another_device():
    second = paused_steps("c", 100, 2 * MS, 6 * MS, device=1)
    result = report("--steps", "10:20", log_of(*paused_steps("ab", 100, 0, 5 * MS), *second))
    assert [kernel["count"] for kernel in result["kernels"]] == [10, 10, 10]


def test_a_cut_beyond_the_run_says_that_the_part_is_empty():
    log = log_of(*paused_steps("ab", 10, 0, 0))
    assert "No kernel starts in that part" in gpuprofile("report", "--from", "9s", log).stdout
    assert "starts in that part" in gpuprofile("diff", "--from", "9s", log, log).stderr
