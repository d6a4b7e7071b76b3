"""`metrics` and `check`, on CUPTI's real catalogue and with no GPU."""

import csv
import json
from pathlib import Path

import pytest
from command import BUILD, gpuprofile

CHIPS = ["GA100", "AD102", "GH100", "GB100", "GB202"]
PRESETS = ["overview", "memory", "compute", "stalls", "roofline", "full", "source"]
with (BUILD / "share/gpuprofile/counter-names.tsv").open() as file:
    OLD_NAMES = list(csv.DictReader(file, delimiter="\t"))


def metrics(*words, chip="GH100"):
    result = gpuprofile("metrics", "--json", "--chip", chip, *words)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def names(listing):
    return [entry["name"] for entry in listing["metrics"]]


def check(config, chip="GH100"):
    if config not in PRESETS:
        Path("my.ini").write_bytes(config.encode())
    result = gpuprofile(
        "check", "--json", "--chip", chip, config if config in PRESETS else "my.ini"
    )
    review = json.loads(result.stdout)
    assert result.returncode == (2 if review["errors"] else 0)
    return review


def counting(entries, definitions=()):
    return "[counters]\nmetrics = " + "\n ".join(entries) + "\n[define]\n" + "\n".join(definitions)


@pytest.mark.parametrize("chip", CHIPS)
def test_check_accepts_every_name_that_metrics_lists(chip):
    listed = [name.swapcase() for name in names(metrics(chip=chip))]
    assert len(listed) > 3000
    # Scheduling them all at once takes CUPTI much longer.
    for start in range(0, len(listed), 500):
        some = listed[start : start + 500]
        review = check(counting(some), chip)
        assert review["errors"] == review["warnings"] == []
        assert review["metrics"] == some


def test_nearly_all_old_names_with_an_equivalent_resolve_on_hopper():
    wanted = [row["name"] for row in OLD_NAMES if row["expression"]]
    missing = set(wanted) - set(check(counting(wanted))["metrics"])
    assert len(missing) <= 0.05 * len(wanted)
    assert all(name.startswith(("nvlink", "pcie")) for name in missing)


def test_an_old_name_with_no_equivalent_names_one_that_works():
    gone = [row for row in OLD_NAMES if not row["expression"]]
    errors = check(counting(row["name"] for row in gone))["errors"]
    for row, error in zip(gone, errors, strict=True):
        assert f'"{row["name"]}" has no equivalent' in error
        assert f'the nearest is "{row["nearest"]}"' in error
    nearest = {row["nearest"] for row in gone}
    links = {name for name in nearest if name.startswith(("nvlink", "pcie"))}
    assert check(counting(links))["errors"] == check(counting(nearest - links))["errors"] == []


def test_an_old_name_that_one_chip_lacks_says_so():
    (error,) = check(counting(["stall_constant_memory_dependency"]), "GB100")["errors"]
    assert "has no equivalent on GB100" in error


@pytest.mark.parametrize("chip", CHIPS)
def test_presets_work_on_every_chip_and_the_overview_takes_one_pass(chip):
    reviews = {preset: check(preset, chip) for preset in PRESETS}
    assert all(review["errors"] == review["warnings"] == [] for review in reviews.values())
    assert reviews["overview"]["passes"] == 1
    assert reviews["roofline"]["passes"] > 1


def reviewed(config):
    return json.loads(gpuprofile("check", "--json", "--chip", "GH100", config).stdout)


def test_presets_and_files_combine_and_full_has_all_that_they_have():
    memory, stalls = reviewed("memory")["metrics"], reviewed("stalls")["metrics"]
    assert reviewed("memory, Stalls")["metrics"] == list(dict.fromkeys(memory + stalls))
    Path("a,b.ini").write_text("[counters]\nmetrics = gld_request\nlaunches = every 7\n")
    mixed = reviewed("memory,a,b.ini,source")
    assert mixed["metrics"] == [*memory, "gld_request"]
    assert (mixed["settings"]["counters.launches"], mixed["settings"]["source.lines"]) == (
        "every 7",
        "on",
    )
    assert set(reviewed("full")["metrics"]) == set(
        reviewed("memory,compute,stalls,roofline")["metrics"]
    )
    assert 'did you mean "stalls"' in reviewed("memory,stals")["errors"][0].lower()


def test_a_name_with_a_question_mark_is_counted_only_where_the_chip_has_it():
    metric = "smsp__warp_issue_stalled_gmma_per_warp_active.pct"
    for chip, kept in (("GH100", [metric]), ("GA100", [])):
        review = check(counting([metric + "?"]), chip)
        assert (review["metrics"], review["errors"]) == (kept, [])


def test_a_metric_of_the_links_costs_only_itself():
    review = check(counting(["gld_request", "pcie__read_bytes.sum", "gst_request"]))
    assert review["metrics"] == ["gld_request", "gst_request"]
    assert review["errors"][0].startswith('my.ini:3: "pcie__read_bytes.sum" counts a link')


def test_the_metrics_of_the_links_go_together():
    links = [entry["name"] for entry in metrics()["links"]]
    assert "pcie_total_data_received" in links
    assert check(counting(links))["metrics"] == links


def test_an_unknown_name_is_an_error_in_an_ini_file_and_a_warning_in_a_legacy_one():
    new = check(counting(["gld_thruput", "gst_request"]))
    old = check("\ufeffgridsize\r\ngld_thruput\r\ngst_request\r\n")
    assert new["metrics"] == old["metrics"] == ["gst_request"]
    assert new["warnings"] == old["errors"] == []
    assert new["errors"] == old["warnings"]
    assert 'did you mean "gld_throughput"?' in new["errors"][0]


@pytest.mark.parametrize("meant", ["regperthread", "gridsize", "enableonstart", "gld_request"])
def test_a_misspelt_word_of_a_legacy_config_gets_the_nearest_option_or_counter(meant):
    (warning,) = check(f"timestamp\n{meant[:-2]}{meant[-1]}\n")["warnings"]
    assert f'did you mean "{meant}"?' in warning


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("all", "`gpuprofile metrics` lists"),
        ("temperature.avg.pct_of_peak_sustained_elapsed", "`gpuprofile metrics` lists"),
        ("launch__registers_per_thread", "line has its grid, block, regs"),
        *((preset.title(), "run --config") for preset in PRESETS),
    ],
)
def test_a_name_unlike_any_counter_gets_no_far_fetched_suggestion(name, hint):
    (error,) = check(counting([name]))["errors"]
    assert hint in error
    assert "did you mean" not in error


def test_an_equals_sign_does_not_cost_a_legacy_config_its_other_lines():
    review = check("gridsize\nenableonstart=0\ngld_request\nstreamid=1\n")
    assert (review["metrics"], review["settings"]["trace.start"]) == (["gld_request"], "0")
    assert [warning.split(" ")[0] for warning in review["warnings"]] == ["my.ini:4:"]


@pytest.mark.parametrize(
    "text", ['{"type":"kernel","name":"a=b"}\n{}\n', "Notes on how I ran it\n", "a,1.5\nb,2.5\n"]
)
def test_a_file_that_is_no_config_is_an_error(text):
    (error,) = check(text)["errors"]
    assert "Is it the right file?" in error


def test_definitions_build_on_each_other_in_any_order_and_letter_case():
    definitions = ["Per_Warp = LOADS / warps_launched", "loads = gld_request * k", "k = 2"]
    review = check(counting(["per_warp", "loads"], definitions))
    assert review["errors"] == review["warnings"] == []
    assert [(counter["expression"], counter["combine"]) for counter in review["counters"]] == [
        ("smsp__inst_executed_op_global_ld.sum * 2 / smsp__warps_launched.sum", "mean"),
        ("smsp__inst_executed_op_global_ld.sum * 2", "sum"),
    ]


def chain(length, step):
    links = [f"a{i} = {step.format(f'a{i + 1}')}" for i in range(length - 1)]
    return [*links, f"a{length - 1} = gld_request"]


@pytest.mark.parametrize(
    ("definitions", "complaint"),
    [
        (["a0 = b", "b = 1 + a0"], '"a0", as defined at my.ini:5: it depends on itself'),
        (["a0 = 1 + 2"], "it names no counter"),
        (["a0 = gld_request +"], "expected a name or a number at its end"),
        (["a0 = my_lods", "my_loads = gld_request"], 'did you mean "my_loads"?'),
        (["a0 = ipc", "ipc = gld_request"], "a counter has that name already"),
        (chain(33, "{0}"), "definitions nest deeper than 32"),
        (chain(30, "{0} + {0}"), "more than 2048 terms"),
        (["a0 = " + "(" * 33 + "ipc" + ")" * 33], "parentheses nest deeper than 32"),
        (["a0 = ipc" + " + ipc" * 400], "longer than 2048 bytes"),
    ],
)
def test_a_wrong_definition_costs_only_itself(definitions, complaint):
    review = check(counting(["a0", "gst_request"], definitions))
    assert review["metrics"] == ["gst_request"]
    (error,) = review["errors"]
    assert complaint in error


def test_definitions_may_nest_to_the_limit():
    assert check(counting(["a0"], chain(32, "{0}")))["metrics"] == ["a0"]


def test_check_looks_at_definitions_that_are_not_used():
    review = check(counting(["ipc"], ["fine = gld_request", "wrong = gld_requests"]))
    assert review["warnings"] == [
        'my.ini:4: "fine" is not collected; name it in [counters] metrics.'
    ]
    assert review["errors"][0].startswith('my.ini:5: no counter "gld_requests"')


def test_check_gives_the_cost_in_words():
    text = gpuprofile("check", "--chip", "h100", "memory").stdout
    assert f"in {check('memory')['passes']} passes on GH100" in text
    assert "The first 3 of each kernel and shape" in text


def test_check_fails_on_a_mistake_outside_the_counters_and_on_a_missing_file():
    assert "did you mean" in check("[log]\nflsh = 1s\n")["errors"][0]
    result = gpuprofile("check", "absent.ini")
    assert result.returncode == 2
    assert "No such file" in result.stdout


def test_a_pattern_is_part_of_a_name_a_glob_a_whole_metric_or_words_of_a_meaning():
    assert names(metrics("GLD_EFF")) == ["gld_efficiency"]
    assert names(metrics("g??_request")) == ["gld_request", "gst_request"]
    assert "local_load" in names(metrics("spilled registers"))
    (rate,) = metrics("dram__bytes.sum.per_second")["metrics"]
    assert rate["unit"] == "byte/second"


def test_the_list_marks_unchecked_names_and_those_with_no_equivalent():
    lines = gpuprofile("metrics", "--chip", "GH100", "inst_issued").stdout.splitlines()
    assert "inst_issued  [instruction]  (unchecked)" in lines
    assert "  inst_issued2  (nearest: inst_issued)" in lines


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["--chip", "GH100", "xyzzy"], "a shorter pattern"),
        (["--chip", "GH1000"], '"GH100"?'),
        (["--chip", "GH100", "gld_thruput"], '"gld_throughput"'),
    ],
)
def test_a_wrong_chip_or_pattern_gets_a_suggestion(words, hint):
    result = gpuprofile("metrics", *words)
    assert result.returncode == 2
    assert hint in result.stderr
