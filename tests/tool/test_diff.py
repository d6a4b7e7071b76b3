"""`diff`: what changed, told from noise and from the length of the runs."""

import json
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from command import end, gpuprofile, kernel, lines, process, saved
from timelines import MS, US, launched, nvtx

STEP = {"gemm": 400 * US, "softmax": 300 * US, "norm": 200 * US, "add": 100 * US}
GATE = ("--fail-above", "5%")


def launches(steps, step=STEP, noise=0.0, seed=0):
    chance = random.Random(seed)
    return [
        kernel(name, number * 10 * MS, round(ns * chance.gauss(1, noise)))
        for number in range(steps)
        for name, ns in step.items()
    ]


def log(name, *records):
    return saved(lines(process(), *records, end()), f"{name}.jsonl")


def diff(old, new, tag=""):
    result = gpuprofile("diff", "--json", *GATE, log(f"old{tag}", *old), log(f"new{tag}", *new))
    assert result.returncode in (0, 1), result.stderr
    found = json.loads(result.stdout)
    assert found["gate"]["passed"] == (result.returncode == 0)
    return found


def verdicts(result):
    return {
        each["name"]: each["verdict"] for each in result["changes"] if each["verdict"] != "same"
    }


def failures(result):
    return [each["name"] for each in result["gate"]["failures"]]


def warnings(result):
    return {each["code"]: each["text"] for each in result["warnings"]}


@pytest.mark.parametrize(("slowdown", "passes"), [(1, True), (1.09, False)])
def test_the_gate_is_right_about_99_of_100_noisy_pairs(slowdown, passes):
    def passed(pair):
        slower = STEP | {"gemm": STEP["gemm"] * slowdown}
        old = launches(40, noise=0.04, seed=2 * pair)
        new = launches(30 + pair % 50, slower, noise=0.04, seed=2 * pair + 1)
        return diff(old, new, pair)["gate"]["passed"]

    with ThreadPoolExecutor(4) as pool:
        right = list(pool.map(passed, range(100))).count(passes)
    print(f"{right} of 100")
    assert right >= 99


def test_changes_come_largest_effect_first():
    new = {"gemm": 360 * US, "softmax": 300 * US, "norm": 260 * US, "fused": 20 * US}
    result = diff(launches(50), launches(50, new))
    assert [(each["name"], each["verdict"], each["effect_ns"]) for each in result["changes"]] == [
        ("add", "gone", -5 * MS),
        ("norm", "slower", 3 * MS),
        ("gemm", "faster", -2 * MS),
        ("fused", "new", 1 * MS),
        ("softmax", "same", 0),
    ]
    assert (result["old"]["gpu_ns"], result["new"]["gpu_ns"]) == (50 * MS, 47 * MS)
    assert failures(result) == ["norm"]


@pytest.mark.parametrize(("old", "new"), [(20, 70), (70, 20)])
def test_a_run_of_another_length_with_the_same_set_up_is_the_same(old, new):
    set_up = [kernel("init", 0, 30 * MS), kernel("gemm", 0, STEP["gemm"])]
    result = diff(set_up + launches(old), set_up + launches(new))
    assert (verdicts(result), result["change"]) == ({}, 0)
    assert result["length_ratio"] == pytest.approx(new / old)


def test_more_launches_of_one_kernel_fail_the_total():
    result = diff(launches(50), launches(100) + launches(100, {"add": STEP["add"]}))
    assert (verdicts(result), failures(result)) == ({"add": "more"}, [None])
    assert result["change"] == pytest.approx(0.1)


def test_marked_steps_tell_more_work_from_a_longer_run():
    def run(steps, each):
        ranges = [nvtx(f"step_{n}", n * 10 * MS, 9 * MS) for n in range(steps)]
        return ranges + [
            launched("gemm", (n * 10 + 1 + k) * MS, 100 * US, ranges=[f"step_{n}"])
            for n in range(steps)
            for k in range(each)
        ]

    assert verdicts(diff(run(20, 1), run(40, 1))) == {}
    assert verdicts(diff(run(20, 1), run(20, 2))) == {"gemm": "more"}


def test_a_kernel_with_several_sizes_of_work_is_not_taken_for_noisy():
    def run(steps, factor):
        sizes = (20, 100, 400)
        return [k for us in sizes for k in launches(steps, {"gemm": us * US * factor}, 0.01, us)]

    assert failures(diff(run(20, 1), run(30, 1))) == []
    assert failures(diff(run(20, 1), run(30, 1.09))) == [None, "gemm"]


def gemms(*groups):
    """Each group is a count of launches, and the microseconds that each takes."""
    return [kernel("gemm", 0, us * US) for count, us in groups for _ in range(count)]


def text_of_diff():
    return gpuprofile("diff", *GATE, "old.jsonl", "new.jsonl").stdout


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ([(120, 100)], [(114, 100), (6, 5000)], 2.45),
        ([(100, 100)], [(96, 100), (4, 10_000)], 3.96),
        ([(10, 1000)], [(9, 1000), (1, 100_000)], 9.9),
        ([(10, 100)], [(9, 300), (1, 100_000)], 101.7),
        ([(100, 100)], [(94, 100), *[(1, us) for us in (190, 300, 500, 900, 1700, 3000)]], 0.599),
        ([(120, 100), (1, 50_000)], [(114, 100), (6, 5000), (1, 50_000)], 2.45),
    ],
)
def test_a_slow_tail_that_the_old_run_lacks_fails_the_gate(old, new, change):
    result = diff(gemms(*old), gemms(*new))
    assert (None in failures(result), result["change"]) == (True, pytest.approx(change, rel=0.02))
    assert re.search(r"\AGPU time grew(.|\n)*\n  gemm +(slower|strays) ", text_of_diff())


@pytest.mark.parametrize(("old", "new"), [(1, 2), (4, 5), (5, 4), (6, 9)])
def test_a_slow_tail_in_both_runs_passes_and_is_not_called_the_same(old, new):
    runs = (gemms((100 - slow, 100), (slow, 5000)) for slow in (old, new))
    assert failures(diff(*runs)) == []
    assert text_of_diff().startswith("GPU time is too noisy to tell")


def test_equal_runs_of_many_launches_are_called_the_same():
    diff(launches(50, noise=0.04, seed=1), launches(50, noise=0.04, seed=2))
    assert text_of_diff().startswith("GPU time is the same")


def test_a_stray_launch_within_the_limit_passes():
    assert failures(diff(launches(50), gemms((1, 2000)) + launches(50)[1:])) == []


def test_a_stray_launch_in_the_old_run_hides_no_change_and_is_told():
    stray = gemms((1, 50_000))
    slower = launches(50, STEP | {"gemm": 440 * US})
    assert failures(diff(stray + launches(50), stray + slower)) == ["gemm"]
    assert "Stray launches" in text_of_diff()
    assert failures(diff(stray + launches(50), launches(50, STEP | {"extra": 100 * US}))) == [None]


@pytest.mark.parametrize(
    ("name", "helper_us", "change"), [("renamed", 1, 0.8), ("main", 1, 0.8), ("renamed", 125, 0.84)]
)
def test_kernels_with_little_of_the_time_do_not_set_the_length(name, helper_us, change):
    helpers = {"x": helper_us * US, "y": helper_us * US}
    old = launches(100, {"main": MS}) + launches(100, helpers)
    result = diff(old, launches(100, {name: 1800 * US}) + launches(200, helpers))
    assert (result["length_ratio"], result["change"]) == (1, pytest.approx(change, abs=0.001))
    assert (None in failures(result), list(warnings(result))) == (True, ["length_unclear"])


def test_one_launch_tells_a_large_change_and_leaves_a_small_one_in_doubt():
    assert failures(diff([kernel(gpu_ns=MS)], [kernel(gpu_ns=2 * MS)])) == [None, "k"]
    gate = diff([kernel(gpu_ns=MS)], [kernel(gpu_ns=1080 * US)])["gate"]
    assert (gate["passed"], [each["name"] for each in gate["too_noisy"]]) == (True, [None, "k"])


def test_a_trivial_kernel_and_larger_batches_fail_nothing():
    old = launches(50) + launches(50, {"tiny": 2 * US}) + launches(40, {"batch": 100 * US})
    new = launches(50) + launches(50, {"tiny": 3 * US}) + launches(20, {"batch": 150 * US})
    result = diff(old, new)
    assert (verdicts(result), failures(result)) == ({"tiny": "slower", "batch": "fewer"}, [])


def test_overloads_match_by_symbol_and_the_rest_by_name():
    def run(*kernels):
        return [kernel(name, 0, ns, symbol=symbol) for name, symbol, ns in kernels] * 20

    old = run(("axpy", "f", 1000), ("axpy", "d", 4000), ("scan", "int", 500))
    new = run(("axpy", "f", 2000), ("axpy", "d", 4000), ("scan", "long", 500))
    found = [(each["name"], each["change"]) for each in diff(old, new)["changes"]]
    assert found == [("axpy #2", 1), ("axpy #1", 0), ("scan", 0)]


def test_a_summary_compares_with_a_detailed_log():
    summaries = [
        {"type": "summary", "kind": "kernel", "name": name, "start_ns": 0, "span_ns": MS}
        | {"count": 200, "total_ns": 200 * ns, "histogram": [ns, 200]}
        for name, ns in (STEP | {"gemm": 440 * US}).items()
    ]
    result = diff(launches(50), summaries)
    assert (verdicts(result), result["length_ratio"]) == ({"gemm": "slower"}, 4)


def test_a_table_compares_with_the_log_that_it_came_from():
    original = log("run", *launches(20))
    assert gpuprofile("export", "--format", "csv", "-o", "run.csv", original).returncode == 0
    result = gpuprofile("diff", *GATE, "run.csv", original)
    assert (result.returncode, "The same within noise: 4 of 4" in result.stdout) == (0, True)


def test_counters_are_compared_for_one_launch():
    def run(count, loads):
        counter = {"type": "counter", "name": "gld_request", "combine": "sum"}
        return [counter, *[kernel(counters={"gld_request": loads})] * count]

    (change,) = diff(run(10, 400), run(30, 100))["changes"]
    assert change["counters"] == {
        "gld_request": {"old": 400, "new": 100, "change": -0.75, "unit": None}
    }
    assert "gld_request  400 → 100  -75.0%" in gpuprofile("diff", "old.jsonl", "new.jsonl").stdout


def test_other_gpus_and_clocks_are_warned_of():
    def run(name, mhz, **keys):
        health = {"type": "health", "device": 0, "time_ns": 0, "sm_mhz": mhz, **keys}
        return [{"type": "device", "device": 0, "name": name}, health, kernel()]

    assert warnings(diff(run("H100", 1980), run("H100", 1965))) == {}
    found = warnings(diff(run("H100", 1980), run("A100", 1410, throttle=["power"])))
    assert list(found) == ["gpus_differ", "clocks_differ", "throttled"]
    assert "1,980 MHz in OLD and 1,410 MHz in NEW" in found["clocks_differ"]


def test_names_stay_text():
    name = "a\x1b[2J\n" + "b" * 500
    old, new = ([kernel(name, 0, ns, counters={name: ns})] for ns in (1000, 9000))
    assert failures(diff(old, new)) == [None, name]
    text = gpuprofile("diff", *GATE, "old.jsonl", "new.jsonl").stdout
    assert ("\x1b" in text, r"a\x1b[2J\nbbb" in text) == (False, True)
    assert max(map(len, text.splitlines())) <= 100


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["good.jsonl"], "OLD and NEW"),
        (["--fail-above", "5", "good.jsonl", "good.jsonl"], "such as 5%"),
        (["good.jsonl", "absent.jsonl"], "cannot read absent.jsonl"),
        (["good.jsonl", "idle.jsonl"], "idle.jsonl has no launch"),
        (["good.jsonl", "job"], "not all of job"),
    ],
)
def test_what_cannot_be_compared_is_refused_and_does_not_pass(words, cause):
    log("good", kernel())
    log("idle")
    log("job/rank0", kernel())
    saved(b"", "job/rank1.jsonl")
    result = gpuprofile("diff", *words)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def renamed_runs(old, new):
    return [
        log(run, *(kernel(name, 0, ns, counters={"loads": ns}) for name, ns in step.items()))
        for run, step in (("old", old), ("new", new))
    ]


def test_paired_kernels_are_compared_with_their_counters():
    runs = renamed_runs({"naive": 800, "scan": 50}, {"tiled": 200, "sweep": 100})
    result = gpuprofile("diff", "--json", "--pair", "naive=til*", "--pair", "scan = sweep", *runs)
    changes = json.loads(result.stdout)["changes"]
    assert [(each["old_name"], each["name"], each["change"]) for each in changes] == [
        ("naive", "tiled", -0.75),
        ("scan", "sweep", 1),
    ]
    assert changes[0]["counters"]["loads"]["old"] == 800


@pytest.mark.parametrize(
    ("old", "new", "offered"),
    [
        (["same", "naive"], ["same", "it's<1>"], ["'naive=it'\\''s<1>'"]),
        (["gemm_a", "soft_a", "x"], ["gemm_b", "soft_b", "y"], ["gemm_a=gemm_b", "soft_a=soft_b"]),
        (["gemm_a"], ["gemm_b", "gemm_c"], []),
    ],
)
def test_a_pair_is_offered_where_there_is_one_likely_partner(old, new, offered):
    runs = renamed_runs(dict.fromkeys(old, 100), dict.fromkeys(new, 100))
    assert re.findall(r"--pair (.*)", gpuprofile("diff", *runs).stdout) == offered


@pytest.mark.parametrize(
    ("pairs", "complaint"),
    [
        (["naive"], "as OLD=NEW"),
        (["nave=tiled"], 'old.jsonl has no kernel "nave"; did you mean "naive"?'),
        (["naive=t*"], "stands for 2 kernels of new.jsonl"),
        (["naive=tiled", "naive=turned"], '"naive" is in two pairs'),
    ],
)
def test_an_unclear_pair_is_refused(pairs, complaint):
    runs = renamed_runs({"naive": 1}, {"tiled": 1, "turned": 1})
    result = gpuprofile("diff", *(f"--pair={pair}" for pair in pairs), *runs)
    assert result.returncode == 2
    assert complaint in result.stderr
