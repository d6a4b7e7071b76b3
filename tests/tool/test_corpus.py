"""The findings on logs of real frameworks on a real GPU, against each program's true cause."""

import gzip
import json
import re
from pathlib import Path

import pytest
from command import gpuprofile, report

CORPUS = Path(__file__).parents[1] / "corpus"
LABELS = json.loads((CORPUS / "labels.json").read_text())
PROGRAMS = {path.stem: path for path in (CORPUS / "programs").glob("*_*.*")}
FAULTY = sorted(name for name in PROGRAMS if "healthy" not in name)
SCREEN_LINES = 24


def log_of(name):
    return CORPUS / "recorded" / f"{name}.jsonl.gz"


def measured(name):
    return json.loads((CORPUS / "recorded" / f"{name}.json").read_text())


def causes_in(result):
    return [each for each in result["findings"] if "follows_from" not in each]


def test_a_third_of_over_twenty_programs_are_healthy():
    assert len(PROGRAMS) >= 20
    assert 3 * (len(PROGRAMS) - len(FAULTY)) >= len(PROGRAMS)


@pytest.mark.parametrize("name", sorted(PROGRAMS))
def test_the_first_finding_is_the_true_cause_and_no_other_is_false(name):
    label = LABELS.get(name, {})
    found = causes_in(report(log_of(name)))
    codes = [each["code"] for each in found]
    if name in FAULTY:
        assert codes.pop(0) == label["cause"]
    assert set(codes) <= set(label.get("also_true", []))
    assert [each["code"] for each in found if each["example"]["span_ns"] < 0] == []
    if "line" in label:
        lines = PROGRAMS[name].read_text().splitlines()
        assert label["line"] in lines[found[0]["where"]["line"] - 1]


@pytest.mark.parametrize("name", [name for name in FAULTY if "stake_is_off" not in LABELS[name]])
def test_the_mend_saved_what_was_at_stake_within_a_half(name):
    times = measured(name)
    saved_ns = (times["bare_step_ns"] - times["mended_step_ns"]) * times["steps"]
    assert 1 / 1.5 <= report(log_of(name))["findings"][0]["at_stake_ns"] / saved_ns <= 1.5


@pytest.mark.parametrize("name", sorted(PROGRAMS))
def test_the_steps_are_the_programs_and_the_phases_add_up_to_the_run(name):
    result = report(log_of(name))
    (steps,) = result["steps"]
    assert steps["count"] == LABELS.get(name, {}).get("steps", measured(name)["steps"])
    for key in ("span_ns", "busy_ns"):
        assert sum(phase[key] for phase in result["phases"]) == result[key]


@pytest.mark.parametrize("name", sorted(PROGRAMS))
def test_the_answer_fits_the_first_screen(name):
    lines = gpuprofile("report", log_of(name)).stdout.splitlines()
    first_table = next(n for n, line in enumerate(lines) if re.match(r"\w.*  share", line))
    assert first_table - 1 <= SCREEN_LINES


@pytest.mark.parametrize("name", sorted(PROGRAMS))
def test_a_log_is_small_and_names_no_machine(name):
    assert log_of(name).stat().st_size < 700_000
    text = gzip.decompress(log_of(name).read_bytes()).decode()
    assert set(re.findall(r'"/([\w-]+)/', text)) <= {"corpus", "python", "site-packages"}
    assert re.findall(r'"(?:uuid|user)":', text) == []
