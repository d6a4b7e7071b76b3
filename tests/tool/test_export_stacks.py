"""What export --format chrome says of stacks and host samples."""

import json

from command import gpuprofile, lines, process, saved
from stacks import BACKWARD, INFERRED, library, sample, user
from timelines import MS, call, launched


def events(at, *records, cut=()):
    # The definitions come last, as they may in a log whose lines were sorted.
    log = saved(lines(process(), *records, *at.definitions.values()))
    result = gpuprofile("export", "--format", "chrome", *cut, log)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["traceEvents"]


def of_category(trace, category):
    return [each for each in trace if each.get("cat") == category]


def test_work_and_calls_have_their_lines(at):
    stack = at(BACKWARD, INFERRED, library(134), user(12, 'st"ep'), library(5), user(40))
    wait = call("wait", 0, MS, stack=at(user(41)))
    trace = events(at, launched("k", 0, MS, stack=stack), launched("bare", 2 * MS, MS), wait)
    work, bare = of_category(trace, "kernel")
    assert work["args"] == {
        "stream": 0,
        "line": 'train.py:12 in st"ep',
        "stack": 'train.py:40 > train.py:12 in st"ep',
        "through": "torch/nn/linear.py:134 in forward",
        "backward": True,
        "inferred": True,
    }
    assert bare["args"] == {"stream": 0}
    assert of_category(trace, "cuda_driver")[0]["args"]["line"] == "train.py:41"


def test_host_samples_have_a_track_of_their_own_and_are_cut_by_time(at):
    samples = sample(MS, 2 * MS, at(user(9, "metric"))), sample(8 * MS, MS, at(user(10)))
    trace = events(at, launched("k", 2 * MS, MS), *samples, cut=["--from", "2ms", "--to", "5ms"])
    (drawn,) = of_category(trace, "host_sample")
    assert (drawn["name"], drawn["ts"], drawn["dur"]) == ("train.py:9 in metric", 1000, 2000)
    names = {each["tid"]: each["args"]["name"] for each in trace if each["name"] == "thread_name"}
    assert names[drawn["tid"]] == "thread 1, host samples"
