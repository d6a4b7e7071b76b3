"""Launchers and workers that launch nothing do not split a job, and work behind a stuck collective
is not stuck itself."""

import pytest
from command import end, gpuprofile, kernel, lines, process, report, saved

SECOND = 10**9
NO_CUDA = {"type": "note", "level": "warning", "code": "cuda_failed", "text": "CUDA did not start"}


def trainer(**keys):
    records = process("t", pid=1, epoch_ns=100 * SECOND, **keys), kernel()
    return saved(lines(*records, end(kernels=1, time_ns=50 * SECOND)), "trainer.jsonl")


def idler(*records, start_s=110, **keys):
    first = process("i", pid=2, epoch_ns=start_s * SECOND, **keys)
    return saved(lines(first, *records), "idler.jsonl")


@pytest.mark.parametrize("ending", [[end(time_ns=SECOND)], []], ids=["exited", "killed"])
@pytest.mark.parametrize(
    ("own", "helpers"), [({}, {}), ({"rank": 0}, {}), ({"rank": 0}, {"rank": 0})]
)
def test_a_helper_is_counted_and_gives_no_run_warning_or_finding(ending, own, helpers):
    logs = trainer(**own), idler(NO_CUDA, *ending, **helpers)
    result = report(*logs)
    assert (len(result["runs"]), result["warnings"], result["findings"]) == (1, [], [])
    assert {each["pid"]: (each["helper"], each["run"]) for each in result["processes"]} == {
        1: (False, 0),
        2: (True, 0),
    }
    assert (
        "1 launch of 1 kernel; 1 other process launched nothing"
        in gpuprofile("report", *logs).stdout
    )


@pytest.mark.parametrize(
    ("keys", "records"),
    [
        ({"start_s": 200}, []),
        ({"host": "n18"}, []),
        ({"job": "7"}, []),
        ({"uid": 1001}, []),
        ({"rank": 1}, []),
        ({}, [{"type": "context", "context": 1, "device": 0}]),
    ],
    ids=["later", "other_host", "other_job", "other_user", "own_rank", "holds_a_gpu"],
)
def test_any_other_process_that_launches_nothing_stays_in_sight(keys, records):
    result = report(trainer(rank=0), idler(NO_CUDA, *records, end(time_ns=SECOND), **keys))
    assert [each["helper"] for each in result["processes"]] == [False, False]
    assert [each["code"] for each in result["warnings"]] == ["cuda_failed"]


@pytest.mark.parametrize(
    ("launch_ns", "blamed"),
    [(20, ["ncclDevKernel_AllReduce"]), (5, ["ncclDevKernel_AllReduce", "optimizer"])],
)
def test_a_kernel_that_was_launched_after_a_stuck_collective_is_not_blamed(launch_ns, blamed):
    stalled = {"type": "unfinished", "reason": "stalled", "device": 0}
    records = (
        stalled | {"name": "ncclDevKernel_AllReduce", "id": 10, "launch_ns": 10, "stream": 16},
        stalled | {"name": "optimizer", "id": launch_ns, "launch_ns": launch_ns, "stream": 7},
    )
    findings = report(saved(lines(process(), *records, end())))["findings"]
    assert sorted(each["kernel"] for each in findings if each["code"] == "stalled") == blamed
    assert sum("optimizer" in each["text"] for each in findings) == 1
