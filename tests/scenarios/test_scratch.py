"""A log that is written in a scratch folder reaches its place, and is never lost on the way."""

import errno
import json
import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from lab import wait_for
from logs import Log

pytestmark = pytest.mark.fake_only


@pytest.fixture
def scratch():
    """In memory, so that the log has to be copied from one file system to another."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


def through(scratch, log="logs/run.jsonl"):
    return {"GPU_PROFILE_LOG_SCRATCH": scratch, "GPU_PROFILE_LOG": log}


def held(lab, scratch):
    """A program that waits, and its log once that has the first ten launches."""
    run = lab.start("cases", "hold", 10, env=through(scratch)).wait_until_ready()
    (log,) = wait_for(lambda: list(scratch.glob("*.jsonl")))
    wait_for(lambda: len(Log(log).kernels) == 10)
    return run, log


@pytest.mark.parametrize("name", ["logs/run.jsonl", "run.jsonl.zst"])
@pytest.mark.parametrize("on_the_same_disk", [False, True])
def test_the_log_is_moved_at_exit(lab, scratch, name, on_the_same_disk):
    run = lab.run("cases", "launch", 5, env=through("." if on_the_same_disk else scratch, name))
    assert (lab.files(), os.listdir(scratch)) == ([name], [])
    assert len(lab.log(name).kernels) == 5
    assert (lab.folder / name).stat().st_mode & 0o777 == 0o600
    assert run.messages == [f"5 kernels logged in {name}"]


def test_a_running_programs_log_is_left_alone(lab, scratch):
    run, log = held(lab, scratch)
    assert "still running" in lab.tool("gather", scratch).stderr
    assert (log.exists(), lab.files()) == (True, [])
    run.answer().finish()
    assert len(lab.log("logs/run.jsonl").kernels) == 20


@pytest.mark.parametrize("copied_before", [False, True])
def test_gather_fetches_a_killed_programs_log_once(lab, scratch, copied_before):
    run, log = held(lab, scratch)
    run.kill()
    content = log.read_bytes()
    if copied_before:
        lab.write("logs/run.jsonl", content)
    assert lab.tool("gather", scratch).stdout == f"{log} -> {lab.folder}/logs/run.jsonl\n"
    assert (lab.files(), os.listdir(scratch)) == (["logs/run.jsonl"], [])
    assert (lab.folder / "logs/run.jsonl").read_bytes() == content


def test_a_log_that_cannot_be_moved_stays_until_it_can(lab, scratch):
    in_the_way = lab.write("logs", "a file where the folder should be")
    run = lab.run("cases", "launch", 5, env=through(scratch))
    assert f"`gpuprofile gather {scratch}`" in run.stderr
    assert "Not a directory" in lab.tool("gather", scratch, status=2).stderr
    in_the_way.unlink()
    lab.tool("gather", scratch)
    assert len(lab.log("logs/run.jsonl").kernels) == 5


@pytest.mark.parametrize(("error", "cause"), [(0, "too slow"), (errno.ENOSPC, "No space")])
def test_a_disk_that_hangs_or_fills_during_the_move_costs_no_log(lab, scratch, error, cause):
    disk = {"LD_PRELOAD": lab.guest("bad_disk.so"), "BAD_DISK": "fsync", "BAD_DISK_ERROR": error}
    env = through(scratch) | disk | {"GPU_PROFILE_LOG_EXIT_WAIT": "100ms"}
    assert cause in lab.run("cases", "launch", 5, env=env).stderr
    assert not (lab.folder / "logs/run.jsonl").exists()
    lab.tool("gather", scratch)
    assert lab.files() == ["logs/run.jsonl"]
    assert len(lab.log("logs/run.jsonl").kernels) == 5


def test_a_scratch_folder_that_cannot_be_written_is_done_without(lab):
    run = lab.run("cases", "launch", 5, env=through(lab.write("file", "") / "scratch"))
    assert "goes straight to logs/run.jsonl" in run.stderr
    assert len(lab.log("logs/run.jsonl").kernels) == 5


def test_processes_that_share_a_name_each_keep_their_log(lab, scratch):
    for run in [lab.start("cases", "launch", 5, env=through(scratch)) for _ in range(16)]:
        run.finish()
    assert [len(log.kernels) for log in lab.logs("logs/*")] == [5] * 16


def test_run_reports_on_the_gathered_log(lab, scratch):
    run = lab.tool("run", "--", lab.program("cases"), "launch", 5, env=through(scratch))
    assert "Read logs/run.jsonl" in run.stderr
    assert "cannot read" not in run.stderr


def test_run_gathers_the_log_of_a_program_that_crashed(lab, scratch):
    crash = [lab.program("steps"), "launch=10", "sync", "sleep=500", "abort"]
    run = lab.tool("run", "--", *crash, env=through(scratch), status=-signal.SIGABRT)
    assert "Read logs/run.jsonl" in run.stderr
    assert os.listdir(scratch) == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_another_users_ticket_is_not_obeyed(lab, scratch):
    (scratch / "a.jsonl").write_text(json.dumps({"type": "end"}))
    (scratch / "a.jsonl.gather").write_text(f"{lab.folder}/planted\n")
    shutil.chown(scratch / "a.jsonl.gather", 12345)
    assert "not a file of yours" in lab.tool("gather", scratch).stderr
    assert lab.files() == []
