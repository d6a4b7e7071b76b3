"""The program behaves the same with the library inside it."""

import os
import shutil

import pytest

fake_only = pytest.mark.fake_only
both_loadings = pytest.mark.parametrize("loading", ["injection", "preload"])


@both_loadings
def test_children_forked_before_cuda_starts_get_a_log_each(lab, loading):
    lab.run("cases", "fork_before", loading=loading)
    logs = lab.logs()
    assert sorted(len(log.timed_kernels) for log in logs) == [3, 4, 5]
    assert len({log.process["proc"] for log in logs}) == 3


@both_loadings
def test_a_child_forked_after_cuda_starts_neither_hangs_nor_logs(lab, loading):
    # The child has our memory but not our threads, which to a sanitizer looks like a leak.
    run = lab.run("cases", "fork_after", loading=loading, env={"LSAN_OPTIONS": "detect_leaks=0"})
    assert lab.files() == [run.log_path.name]
    assert len(run.log.timed_kernels) == 10
    assert len(run.messages) == 1


def test_the_exit_status_is_the_programs(lab):
    assert len(lab.run("cases", "exit_with", 42, status=42).log.timed_kernels) == 10


def test_a_program_that_only_waits_for_input_gets_it_and_we_say_that_no_kernel_ran(lab):
    run = lab.start("cases", "idle").wait_until_ready().answer("typed by the user").finish()
    assert run.stdout == "typed by the user\ndone\n"
    types = {line["type"] for line in run.log.lines} - {"call", "health"}
    types -= {"call_stack", "frame", "module"}
    assert types == {"process", "device", "context", "end"}
    (message,) = run.messages
    assert "launched no kernel" in message
    assert run.log_path.name in message


# A real driver would not survive the loss of its own descriptors.
@fake_only
@pytest.mark.unsanitized
def test_records_never_land_in_a_file_that_took_over_the_logs_descriptor(lab):
    run = lab.start("cases", "close_descriptors", env={"GPU_PROFILE_LOG": "log.jsonl"})
    run.wait_until_ready()
    lab.wait_for_kernels("log.jsonl", 10)
    run.answer().finish()
    assert (lab.folder / "checkpoint").read_text() == "weights\n"
    assert len(lab.log("log.jsonl").timed_kernels) == 20


def test_a_limit_on_file_size_stops_the_log_and_not_the_program(lab):
    run = lab.run("cases", "limit_file_size", 4096)
    assert run.stdout == "done\n"
    assert any("File too large" in message for message in run.messages)


def test_a_closed_stderr_does_not_end_the_program(lab):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as stderr:
        run = lab.run("cases", "launch", 10, env={"GPU_PROFILE_TYPO": "1"}, stderr=stderr)
    assert run.stdout == "done\n"
    assert len(run.log.timed_kernels) == 10


# A real driver has threads of its own, which may take the signal.
@fake_only
def test_a_signal_that_the_program_waits_for_is_not_taken_by_our_threads(lab):
    assert lab.run("cases", "wait_for_signal").stdout == "received 15\ndone\n"


@fake_only
def test_a_privileged_program_is_not_profiled(lab):
    groups = {1} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if not groups:
        pytest.skip("making a setgid program needs a second group")
    program = lab.folder / "privileged"
    shutil.copy(lab.program("cases"), program)
    os.chown(program, -1, min(groups))
    program.chmod(0o2710)
    run = lab.run(program, "privileged")
    if run.stdout == "secure: 0\ndone\n":
        pytest.skip("setgid has no effect in this folder")
    assert (run.stdout, run.stderr, lab.files()) == ("secure: 1\ndone\n", "", ["privileged"])


@pytest.mark.parametrize("switch", ["1", None], ids=["on", "off"])
def test_a_preloaded_shell_prints_nothing_and_writes_nothing(lab, switch):
    script = "ls | cat; (exit 0); echo $(echo hello); exit 5"
    run = lab.run("/bin/sh", "-c", script, env={"GPU_PROFILE": switch}, loading="preload", status=5)
    assert (run.stdout, run.stderr, lab.files()) == ("hello\n", "", [])


def test_a_preloaded_shell_passes_profiling_on_to_its_programs(lab):
    script = 'export GPU_PROFILE=1; "$0" launch 3; "$0" launch 4; true'
    off = {"GPU_PROFILE": None}
    lab.run("/bin/sh", "-c", script, lab.program("cases"), env=off, loading="preload")
    assert sorted(len(log.timed_kernels) for log in lab.logs()) == [3, 4]


@fake_only
@both_loadings
def test_switched_off_the_library_makes_no_call_to_cuda(lab, loading):
    for name, how in [("bare", None), ("loaded", loading)]:
        env = {"GPU_PROFILE": None, "FAKE_CUDA_CALLS": name}
        assert lab.run("cases", "nested_ranges", env=env, loading=how).stderr == ""
    assert lab.files() == ["bare", "loaded"]
    assert (lab.folder / "loaded").read_text() == (lab.folder / "bare").read_text()


def test_nothing_is_said_into_a_file_that_took_the_place_of_stderr(lab):
    run = lab.steps("launch=3 sync take_stderr=checkpoint").finish()
    assert len(run.log.timed_kernels) == 3
    assert (lab.folder / "checkpoint").read_bytes() == b""
