"""A log that is cut into many blocks gives the same results on one core and on all."""

import json
import os
import random

import pytest
from command import end, gpuprofile, kernel, lines, process, report, saved, zstd

US = 1000
STEPS = 500
KERNELS = 100
RANKS = 3


def step_of(number, chance):
    """Two streams whose work overlaps and often ties, in a range that ends with a wait."""
    began_ns = number * 5000 * US
    inside = {"thread": 1, "ranges": [f"step_{number}"]}
    for place in range(KERNELS):
        start_ns = began_ns + (place // 2) * 60 * US + 10 * US
        name = "ncclDevKernel_AllReduce" if place == KERNELS - 1 else f"k{place % 17}"
        launch = {"id": number * 1000 + place, "launch_ns": start_ns - 5 * US, "cpu_ns": US}
        shape = {"grid": [chance.choice([4, 4096]), 1, 1], "block": [128, 1, 1]}
        line = kernel(name, start_ns, chance.choice([20, 30, 70]) * US, stream=place % 2)
        if place == number % KERNELS:
            line["counters"] = {"ipc": chance.random()}
        yield line | launch | shape | inside
    at = {"start_ns": began_ns + 3500 * US, "launch_ns": began_ns + 3400 * US, **inside}
    copy = {"name": "memcpyHtoD", "from": "pageable", "to": "device", "bytes": 1 << number % 20}
    yield {"type": "copy", "gpu_ns": 90 * US, **copy, **at}
    yield {"type": "memset", "name": "memset", "gpu_ns": US, "bytes": 64, **at}
    yield {"type": "graph", "name": "graph", "gpu_ns": 9 * US, "graph": number % 3, **at}
    wait = {"name": "cuCtxSynchronize", "kind": "wait", "cpu_ns": 200 * US}
    yield {"type": "call", "start_ns": began_ns + 3410 * US, **wait, **inside}
    around = {"name": f"step_{number}", "start_ns": began_ns, "cpu_ns": 4900 * US, "thread": 1}
    yield {"type": "range", **around}


@pytest.fixture(scope="module", name="job")
def job_of_three_logs(tmp_path_factory):
    """Each log is about 40 blocks, and together they do not fit the sorters' memory."""
    folder = tmp_path_factory.mktemp("job")
    for rank in range(RANKS):
        chance = random.Random(rank)
        work = [line for number in range(STEPS) for line in step_of(number, chance)]
        if rank == 1:
            chance.shuffle(work)
        device = {"type": "device", "device": 0, "name": "GPU", "sms": 132}
        first = process(f"p{rank}", rank=rank, world_size=RANKS, job="1", epoch_ns=rank)
        text = lines(first, device, *work, end(kernels=STEPS * KERNELS))
        saved(zstd(text) if rank == 2 else text, folder / f"{rank}.jsonl")
    return folder


def on_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is only one core")
@pytest.mark.parametrize("words", [["--json", "--by", "range"], ["--html", "-"], []])
def test_the_report_is_the_same_on_one_core_and_on_all(job, words):
    alone = gpuprofile("report", *words, job, preexec_fn=on_one_core)
    shared = gpuprofile("report", *words, job)
    assert (shared.returncode, shared.stderr) == (alone.returncode, alone.stderr)
    assert shared.stdout.splitlines() == alone.stdout.splitlines()


def test_the_workers_shares_add_up_to_the_logs(job):
    result = report(job)
    assert sum(each["count"] for each in result["kernels"]) == RANKS * STEPS * KERNELS
    assert [each["launches"] for each in result["processes"]] == [STEPS * KERNELS] * RANKS
    assert [each["count"] for each in result["copies"]] == [RANKS * STEPS] * 2
    assert sum(each["total_ns"] for each in result["graphs"]) == RANKS * STEPS * 9 * US
    assert [each["count"] for each in result["steps"]] == [STEPS] * RANKS


def test_a_table_between_long_logs_is_read_in_its_turn(job):
    table = saved(b"type,name,start_ns,gpu_ns\nkernel,from_a_table,0,1000\n", "table.csv")
    rows = gpuprofile("export", job / "0.jsonl", table, job / "2.jsonl").stdout.splitlines()
    places = [place for place, row in enumerate(rows) if "from_a_table" in row]
    assert places == [1 + STEPS * (KERNELS + 3)]


def test_a_log_of_a_later_format_costs_only_itself(job):
    later = saved(lines(process(format=99)) + (job / "0.jsonl").read_bytes())
    result = gpuprofile("report", "--json", later, job / "1.jsonl")
    assert (result.returncode, result.stderr.count("format 99")) == (2, 1)
    assert [each["rank"] for each in json.loads(result.stdout)["processes"]] == [1]
