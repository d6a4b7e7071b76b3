"""CUPTI serves one profiler at a time. We give way where we can, and say so where we cannot."""

import shutil

import pytest
from test_frameworks import run_workload

fake_only = pytest.mark.fake_only
real_only = pytest.mark.real_only

PROFILE = "call=begin_profile grid=9 launch=7 sync call=end_profile"


def beside_other(lab, script, name="other_profiler.so", loading="preload", **options):
    """The other profiler is opened locally, as a Python extension is."""
    (lab.folder / name).symlink_to(lab.guest("other_profiler.so"))
    return lab.steps(f"open=./{name} {script}", loading=loading, **options)


def wait_until_resumed(run, times):
    run.wait_for_log(lambda log: log.note_codes.count("resumed") == times)
    return run.answer()


@fake_only
@pytest.mark.parametrize("ending", ["let_go", "shut_down"])
def test_another_profiler_gets_its_records_and_the_log_goes_on_afterwards(lab, ending):
    turn = f"{PROFILE} call={ending} ask"
    run = beside_other(lab, f"slow=50 launch=4 {turn} grid=2 launch=5 {turn} grid=3 launch=5 sync")
    wait_until_resumed(wait_until_resumed(run, 1), 2).finish()
    assert run.printed("profiled") == [7, 7]
    assert run.log.grids == [1] * 5 + [2] * 5 + [3] * 5
    assert run.log.note_codes == ["paused", "resumed"] * 2
    assert all(0 < line["start_ns"] < run.log.end["time_ns"] for line in run.log.kernels)


@fake_only
def test_a_profiler_that_never_lets_go_leaves_the_log_paused_and_whole(lab):
    run = beside_other(lab, f"launch=5 {PROFILE} {PROFILE.split(maxsplit=1)[1]}").finish()
    assert run.printed("profiled") == [7, 0]
    assert (run.log.grids, run.log.note_codes) == ([1] * 5, ["paused"])


@fake_only
def test_a_profiler_that_started_before_cuda_is_left_alone_until_it_lets_go(lab):
    run = beside_other(lab, f"{PROFILE} call=let_go ask grid=2 launch=5 sync")
    wait_until_resumed(run, 1).finish()
    assert run.printed("profiled") == [7]
    assert (run.log.grids, run.log.note_codes) == ([2] * 5, ["paused", "resumed"])


@fake_only
def test_a_log_that_never_got_cupti_says_so(lab):
    run = beside_other(lab, PROFILE).finish()
    assert run.printed("profiled") == [7]
    assert "holds CUPTI" in run.messages[-1]


@fake_only
def test_a_profiler_that_comes_back_just_as_we_resume_is_never_refused(lab):
    turns = " ".join(f"{PROFILE} call=let_go sleep={ms}" for ms in range(100, 124, 2))
    run = beside_other(lab, f"launch=1 {turns}").finish()
    assert (run.printed("refused"), run.printed("profiled")) == ([], [7] * 12)
    assert run.log.grids == [1]


@fake_only
@pytest.mark.parametrize(
    ("library", "begin", "loading", "words"),
    [
        ("libtorch_cpu.so", "begin_profile", "injection", ["PyTorch", "LD_PRELOAD"]),
        ("xla_cuda_plugin.so", "begin_profile_by_name", "preload", ["JAX", "unset GPU_PROFILE"]),
    ],
)
def test_where_we_cannot_give_way_the_conflict_is_named(lab, library, begin, loading, words):
    run = beside_other(lab, f"launch=5 call={begin} launch=5 sync", library, loading).finish()
    assert run.printed("refused") == [39]
    assert len(run.log.timed_kernels) == 10
    assert [word for word in words if word not in run.messages[0]] == []


@fake_only
def test_when_the_driver_is_told_to_load_another_tool_we_stand_aside_and_say_so(lab):
    env = {"CUDA_INJECTION64_PATH": "/opt/tool/libinjection.so"}
    run = lab.steps("launch=5 sync", env=env, loading="preload").finish()
    (message,) = run.messages
    assert "/opt/tool/libinjection.so" in message
    assert (run.stdout, lab.files()) == ("done\n", [])


@real_only
@pytest.mark.parametrize("teardown", ["0", "1"])
def test_torch_profiler_works_under_the_preload(lab, figure, teardown):
    env = {"TEARDOWN_CUPTI": teardown}
    run, profiled = run_workload(lab, "torch_profiler", needs=["torch"], env=env, loading="preload")
    ours = [line["ranges"] for line in run.log.timed_kernels if "ranges" in line]
    figure(
        f"torch.profiler, TEARDOWN_CUPTI={teardown}: it has {profiled} of 20 kernels; we have "
        f"{ours.count(['before'])} of 10 before and {ours.count(['after'])} of 30 after"
    )
    assert profiled == 20
    assert ours == [["before"]] * 10 + [["after"]] * (30 if teardown == "1" else 0)
    assert run.log.note_codes[0] == "paused"


@real_only
@pytest.mark.alone
@pytest.mark.parametrize(
    "tool",
    [
        ["nsys", "profile", "-t", "cuda", "-s", "none", "-o", "theirs"],
        ["ncu", "--clock-control", "none", "--metrics", "launch__grid_size", "-o", "theirs"],
    ],
    ids=["nsys", "ncu"],
)
def test_under_nvidias_profilers_we_stand_aside_with_a_message(lab, figure, tool):
    path = shutil.which(tool[0]) or pytest.skip(f"{tool[0]} is not installed")
    run = lab.run(path, *tool[1:], lab.program("steps"), "launch=3", "sync", loading="preload")
    figure(f"{tool[0]}: {run.messages}; files {lab.files()}")
    assert "done\n" in run.stdout
    assert "stand aside" in run.stdout + run.stderr
    assert any(name.startswith("theirs") for name in lab.files())
