"""Many jobs in one folder: what each job, user and program cost, and reading so many logs."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
from command import TOOL, gpuprofile, kernel, lines, process, report, saved
from ranks import EPOCH_NS, blamed, steps, write_rank

HOUR_NS = 3600 * 10**9


def hold(rank, gpu, hours, busy_hours, **keys):
    devices = [
        {"type": "device", "device": n, "uuid": id_} for n, id_ in enumerate([gpu, "unused"])
    ]
    alive = {"type": "heartbeat", "time_ns": hours * HOUR_NS}
    write_rank(rank, [*devices, kernel("k", 0, int(busy_hours * HOUR_NS)), alive], size=2, **keys)


@pytest.fixture
def site():
    train = ["/usr/bin/python3", "-u", "src/train.py"]
    for rank in (0, 1):
        hold(rank, f"A{rank}", 4, 3, job="1", user="ada", command=train)
        hold(rank, f"B{rank}", 1, 0.5, job="2", user="ada", command=["./solver"])
        # Both ranks are on one GPU.
        hold(rank, "C", 3, 0.75, job="3", user="bo", command=train)


def rows(view):
    found = report("--by", view, "logs")[view + "s"]
    return [(row[view], row["gpu_hours"], row["busy_ns"] / HOUR_NS, row["gpus"]) for row in found]


@pytest.mark.usefixtures("site")
def test_gpu_hours_count_each_gpu_in_use_once():
    assert rows("job") == [("1", 8, 6, 2), ("3", 3, 1.5, 1), ("2", 2, 1, 2)]
    assert rows("user") == [("ada", 10, 7, 4), ("bo", 3, 1.5, 1)]
    assert rows("program") == [("train.py", 11, 7.5, 3), ("solver", 2, 1, 2)]


@pytest.mark.usefixtures("site")
@pytest.mark.parametrize("options", [[], ["--by", "job"]])
def test_several_jobs_are_listed_as_jobs(options):
    text = gpuprofile("report", *options, "logs").stdout
    assert text.partition("\nJobs")[2].splitlines()[1].split()[:3] == ["1", "8", "75.0%"]
    assert "\nRanks" not in text


def test_a_jobs_steps_are_one_job():
    for step in (0, 1):
        hold(0, "A", 1, 1, proc=f"s{step}", job_step=str(step), epoch_ns=EPOCH_NS + step * HOUR_NS)
    assert rows("job") == [("88", 2, 2, 1)]


@pytest.mark.parametrize(
    ("busy_minutes", "seen_s", "measured_s", "busy_s"),
    [(0, 50, 0, None), (1, 110, 60, 45), (1, 3600, 3540, 45), (0, 3600, 3540, 0)],
)
def test_the_summary_that_a_killed_job_never_wrote_is_not_idle_time(
    busy_minutes, seen_s, measured_s, busy_s
):
    second = 10**9
    minute = {"type": "interval", "start_ns": 0, "span_ns": 60 * second, "busy_ns": 45 * second}
    context = {"type": "context", "context": 1, "device": 0}
    work = [context, *[minute] * busy_minutes, {"type": "heartbeat", "time_ns": seen_s * second}]
    settings = {"log.detail": "summary", "log.interval": "1min"}
    write_rank(0, work, size=1, ended=False, settings=settings)
    result = report("--by", "job", "logs")
    (job,) = result["jobs"]
    assert (job["held_ns"], job["measured_ns"]) == (seen_s * second, measured_s * second)
    assert job["busy_ns"] == (busy_s and busy_s * second)
    assert (result["processes"][0]["compute_ns"] is None) == (busy_s is None)


def prometheus():
    result = gpuprofile("export", "--format", "prometheus", "logs")
    assert result.returncode == 0, result.stderr
    series = [line.rsplit(" ", 1) for line in result.stdout.splitlines() if line[0] != "#"]
    assert len(dict(series)) == len(series)
    return {name: float(value) for name, value in series}


@pytest.mark.usefixtures("site")
def test_prometheus_gets_each_jobs_seconds():
    series = prometheus()
    job = '{job_id="1",user="ada",program="train.py"}'
    assert series["gpuprofile_job_gpu_seconds" + job] == 8 * 3600
    assert series["gpuprofile_job_busy_seconds" + job] == 6 * 3600
    assert series['gpuprofile_kernel_launches{kernel="k"}'] == 6


def test_prometheus_gets_a_hundred_kernel_labels_escaped_and_the_rest_as_one():
    odd = [kernel('a"b\\c\nd', 0, 10**9, symbol=symbol) for symbol in "xy"]
    write_rank(0, [*odd, *(kernel(f"k{n}") for n in range(150))], size=2)
    series = prometheus()
    assert series[r'gpuprofile_kernel_seconds{kernel="a\"b\\c\\nd"}'] == 2
    assert series['gpuprofile_kernel_launches{kernel="(other)"}'] == 51
    assert series['gpuprofile_findings{code="missing_rank"}'] == 1


def test_bad_logs_among_a_thousand_are_named_and_the_rest_reported():
    logs = [Path(write_rank(rank, steps(count=3), size=1000)) for rank in range(1000)]
    logs[10].write_bytes(b"")
    logs[500].write_bytes(b"\x00\xff no log")
    logs[900].write_bytes(logs[900].read_bytes()[:-70])
    result = gpuprofile("report", "--json", "logs")
    figures = json.loads(result.stdout)
    assert (result.returncode, len(figures["processes"]), figures["skipped_lines"]) == (0, 998, 1)
    assert f"{logs[10]} is empty" in result.stderr
    assert f"{logs[500]} is not a log" in result.stderr
    assert blamed() == [("missing_rank", 10), ("missing_rank", 500), ("cut_off", 900)]


def without_privilege(*words):
    """Root, too, is then bound by a folder's mode."""
    drop = ["setpriv", "--inh-caps=-all", "--bounding-set=-all"] if os.geteuid() == 0 else []
    first, *rest = [*drop, TOOL, *words]
    return gpuprofile(*rest, tool=first)


def test_a_folder_that_cannot_be_listed_is_named_and_counted():
    write_rank(0, steps(), size=1)
    Path("logs/closed").mkdir(mode=0)
    reported = without_privilege("report", "--json", "logs")
    gathered = without_privilege("gather", "logs")
    Path("logs/closed").rmdir()
    (problem,) = json.loads(reported.stdout)["read_problems"]
    assert problem.startswith("cannot list logs/closed: Permission denied")
    assert (reported.returncode, reported.stderr) == (0, f"gpuprofile: {problem}\n")
    assert (gathered.returncode, gathered.stderr) == (2, f"gpuprofile: {problem}\n")


def test_logs_that_are_read_at_once_keep_their_order():
    sizes = [5000, 1, 1, 3000, 1, 1, 1, 1]
    names = [
        saved(lines(process(f"p{n}"), *[kernel(f"log{n}_")] * size), f"{n}.jsonl")
        for n, size in enumerate(sizes)
    ]
    exported = gpuprofile("export", *names).stdout.splitlines()[1:]
    order = [int(row.partition("log")[2][0]) for row in exported]
    assert order == [n for n, size in enumerate(sizes) for _ in range(size)]


def test_a_progress_bar_is_drawn_and_wiped_on_a_terminal_only():
    for rank in range(4):
        write_rank(rank, steps())
    assert gpuprofile("report", "logs").stderr == ""
    screen, terminal = pty.openpty()
    command = [TOOL, "report", "logs"]
    subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, env={}, check=True)
    drawn = os.read(screen, 4096).decode()
    os.close(terminal)
    os.close(screen)
    assert "0 of 4 logs" in drawn
    assert drawn.endswith("\r\x1b[K")
