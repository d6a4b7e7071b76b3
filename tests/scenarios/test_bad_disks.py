"""A disk that is full, slow, read-only or gone never stalls the program, and is reported."""

import errno
import itertools
import os
import shutil

import pytest
from lab import side_by_side, wait_for
from logs import Log

pytestmark = pytest.mark.fake_only

BLOCKS = 0
# About 40 MB of lines, which is more than the library keeps for a disk that takes none.
FLOOD = f"push={'r' * 4000} launch=10000 sync pop"


def on_bad_disk(lab, script, function, error, log="log.jsonl", **more):
    env = {"LD_PRELOAD": lab.guest("bad_disk.so"), "BAD_DISK": function, "BAD_DISK_ERROR": error}
    return lab.steps(script, env=env | {"GPU_PROFILE_LOG": log} | more)


@pytest.mark.parametrize("log", ["log.jsonl", "log.jsonl.zst"])
@pytest.mark.parametrize(
    ("function", "error"),
    [("write", errno.ENOSPC), ("open", errno.EROFS)],
    ids=["full", "read_only"],
)
def test_writing_resumes_with_nothing_lost_when_the_disk_recovers(lab, function, error, log):
    marker = lab.write("bad", "")
    run = on_bad_disk(
        lab, "launch=50 sync ask launch=50 sync", function, error, log, BAD_DISK_WHILE=marker
    )
    run.wait_until_said(os.strerror(error))
    marker.unlink()
    lab.wait_for_kernels(log, 50)
    run.answer().finish()
    assert len(lab.log(log).timed_kernels) == 100
    assert (lab.log(log).note_codes, lab.log(log).end["lost"]) == (["log_unwritable"], 0)


@pytest.mark.parametrize("error", [BLOCKS, errno.ENOSPC], ids=["stalled", "full"])
def test_behind_a_disk_that_takes_nothing_the_program_runs_on_and_drops_are_counted(lab, error):
    marker = lab.write("bad", "")
    quiet = {"GPU_PROFILE_TRACE_CALLS": "off", "BAD_DISK_WHILE": marker}
    run = on_bad_disk(lab, f"{FLOOD} ask grid=2 launch=5 sync", "write", error, **quiet)
    run.wait_until_ready().wait_until_said("being dropped")
    marker.unlink()
    wait_for(lambda: b'"code":"log_resumed"' in (lab.folder / "log.jsonl").read_bytes())
    run.answer().finish()
    log = lab.log("log.jsonl")
    assert log.grids[-5:] == [2] * 5
    assert log.end["kernels"] == 10_005 > len(log.kernels)
    assert log.note_codes.index("log_overflow") < log.note_codes.index("log_resumed")
    assert lab.report("log.jsonl")["processes"][0]["lost"] == log.end["lost"]
    assert run.messages[-1].startswith(
        f"log.jsonl is incomplete, as records were lost: {log.end['lost']} in all."
    )


@pytest.mark.unsanitized
def test_memory_is_capped_behind_a_dead_disk_and_exit_gives_up_on_it(lab):
    run = on_bad_disk(lab, f"{FLOOD} ask {f'{FLOOD} sleep=100 ' * 5} ask exit=9", "write", BLOCKS)
    run.wait_until_ready().wait_until_said("being dropped")
    when_full = run.resident_bytes
    assert run.answer().wait_until_ready().resident_bytes - when_full < 50e6
    run.answer().finish(9)
    assert "did not answer in time" in run.messages[-1]


def test_when_the_logs_folder_is_removed_a_new_log_stands_on_its_own(lab):
    run = lab.steps("launch=5 sync ask launch=7 sync", env={"GPU_PROFILE_LOG": "logs/log.jsonl"})
    lab.wait_for_kernels("logs/log.jsonl", 5)
    shutil.rmtree(lab.folder / "logs")
    run.answer().finish()
    assert "was removed" in run.messages[0]
    assert lab.report("logs")["kernels"][0]["count"] == 7


def test_a_kernel_first_launched_after_the_log_was_removed_has_its_callers(lab):
    run = lab.steps("launch=5 sync ask slow=1 sync", env={"GPU_PROFILE_LOG": "log.jsonl"})
    lab.wait_for_kernels("log.jsonl", 5)
    (lab.folder / "log.jsonl").unlink()
    run.answer().finish()
    assert ";main;" in lab.tool("export", "--format", "folded", "log.jsonl").stdout


# Those that bad_disk.cpp can spoil, less ftruncate, which only follows a write that failed.
OPERATIONS = [
    *("access", "close", "fchmod", "fcntl", "fstat", "getcwd", "lseek", "lstat"),
    *("mkdir", "open", "opendir", "read", "realpath", "stat", "unlink", "write"),
]


@pytest.mark.parametrize("earlier_run", [False, True], ids=["new_folder", "appending"])
@pytest.mark.parametrize("for_good", [False, True], ids=["once", "for_good"])
def test_any_one_file_operation_may_fail(lab, for_good, earlier_run):
    lab.write("gpu_profile.ini", "[trace]\nkernels = empty\n")
    lab.steps("launch=3 sync", env={"GPU_PROFILE_LOG": "earlier"}).finish()

    def fail_in_turn(function):
        for call in itertools.count(1):
            folder = lab.folder / f"{function}{call}"
            if earlier_run:
                lab.write(folder / "log.jsonl", (lab.folder / "earlier").read_bytes())
            calls = {"BAD_DISK_FROM": call, "BAD_DISK_TO": None if for_good else call}
            run = on_bad_disk(
                lab,
                "launch=10 slow=1 exit=9",
                function,
                errno.EIO,
                f"{folder.name}/log.jsonl",
                **calls,
            ).finish(9)
            assert run.stdout == ""
            logged = sum(len(Log(path).kernels) for path in folder.glob("log*"))
            whole = logged == (13 if earlier_run else 10)
            # A CUPTI that cannot be reached is passed over for the next, which lacks a driver.
            causes = [os.strerror(errno.EIO), "no launch is logged"]
            assert whole or any(cause in run.stderr for cause in causes), (function, call)
            assert len(list(folder.glob("log*"))) <= 2, (function, call)
            if "the disk is bad" not in run.stderr:
                return call - 1

    calls = dict(zip(OPERATIONS, side_by_side(fail_in_turn, OPERATIONS), strict=True))
    assert calls["open"] > 1
    assert calls["write"] > 1
