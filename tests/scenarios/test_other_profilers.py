"""CUPTI serves one profiler at a time. We give way to the user's own, and go on afterwards."""

import shutil

import pytest
from test_frameworks import run_workload

fake_only = pytest.mark.fake_only
real_only = pytest.mark.real_only

AS_A_SITE = {"GPU_PROFILE": None, "GPU_PROFILE_SITE": "site.jsonl"}
PROFILE = "call=begin_profile grid=9 launch=7 sync call=end_profile"


def beside_other(lab, script, loading="preload", **options):
    """The other profiler is opened locally, as a Python extension is."""
    return lab.steps(f"open={lab.guest('other_profiler.so')} {script}", loading=loading, **options)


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
@pytest.mark.parametrize("launches", [7, 0])
def test_we_go_on_between_the_sessions_of_a_profiler_that_never_lets_go(lab, launches):
    first = f"call=begin_profile launch={launches} sync call=end_profile"
    second = "call=begin_next_profile grid=9 launch=4 sync call=end_profile"
    run = beside_other(lab, f"launch=5 {first} ask grid=2 launch=5 {second} ask grid=3 launch=5")
    wait_until_resumed(wait_until_resumed(run, 1), 2).finish()
    assert (run.printed("profiled"), run.printed("subscribed")) == ([launches, 4], [1])
    assert run.log.grids == [1] * 5 + [2] * 5 + [3] * 5


@fake_only
def test_a_profiler_keeps_cupti_until_it_has_collected_its_records(lab):
    script = "launch=5 call=begin_profile launch=7 sync call=stop_recording sleep=500"
    run = beside_other(lab, f"{script} call=end_profile").finish()
    assert run.printed("profiled") == [7]


@fake_only
def test_a_profiler_that_started_before_cuda_is_left_alone_until_it_lets_go(lab):
    run = beside_other(lab, f"{PROFILE} call=let_go ask grid=2 launch=5 sync")
    wait_until_resumed(run, 1).finish()
    assert run.printed("profiled") == [7]
    assert (run.log.grids, run.log.note_codes) == ([2] * 5, ["paused", "resumed"])


@fake_only
def test_a_log_that_never_got_cupti_says_so(lab):
    run = beside_other(lab, "call=begin_profile launch=7 sync").finish()
    assert "holds CUPTI" in run.messages[-1]


@fake_only
def test_a_profiler_that_comes_back_just_as_we_resume_is_never_refused(lab):
    turns = " ".join(f"{PROFILE} call=let_go sleep={ms}" for ms in range(100, 124, 2))
    run = beside_other(lab, f"launch=1 {turns}").finish()
    assert (run.printed("refused"), run.printed("profiled")) == ([], [7] * 12)
    assert run.log.grids == [1]


@fake_only
@pytest.mark.parametrize("loading", ["preload", "injection"])
@pytest.mark.parametrize("begin", ["begin_profile", "begin_profile_by_name"])
@pytest.mark.parametrize("sample", ["100%", "3%"])
def test_another_profiler_is_served_however_we_and_it_were_loaded(lab, loading, begin, sample):
    script = f"launch=5 call={begin} launch=7 sync call=end_profile call=let_go ask launch=5 sync"
    run = beside_other(lab, script, loading=loading, env={"GPU_PROFILE_TRACE_SAMPLE": sample})
    needs_cupti = (loading, sample) != ("preload", "3%")
    wait_until_resumed(run, 1 if needs_cupti else 0).finish()
    assert (run.printed("refused"), run.printed("profiled")) == ([], [7])
    assert run.log.end["kernels"] == (10 if needs_cupti else 17)


@fake_only
def test_when_the_driver_is_told_to_load_another_tool_we_stand_aside_and_say_so(lab):
    env = {"CUDA_INJECTION64_PATH": "/opt/tool/libinjection.so"}
    run = lab.steps("launch=5 sync", env=env, loading="preload").finish()
    (message,) = run.messages
    assert "/opt/tool/libinjection.so" in message
    assert (run.stdout, lab.files()) == ("done\n", [])


@real_only
@pytest.mark.parametrize(
    ("loading", "teardown"), [("preload", "0"), ("preload", "1"), ("injection", "0")]
)
def test_torch_profiler_works_and_a_trace_goes_on_after_it(lab, figure, loading, teardown):
    env = {"TEARDOWN_CUPTI": teardown}
    run, profiled = run_workload(lab, "torch_profiler", needs=["torch"], env=env, loading=loading)
    ours = [line["ranges"] for line in run.log.timed_kernels if "ranges" in line]
    figure(
        f"torch.profiler, by {loading}, TEARDOWN_CUPTI={teardown}: it has {profiled} of 20, 0 and "
        f"20 kernels; we have {ours.count(['before'])} of 10 before and {ours.count(['after'])} "
        "of 90 after"
    )
    assert profiled == [20, 0, 20]
    assert ours == [["before"]] * 10 + [["after"]] * 90


@real_only
@pytest.mark.parametrize("workload", ["torch_profiler", "jax_profiler"])
def test_a_users_profiler_works_under_a_sites_and_neither_misses_a_launch(lab, figure, workload):
    env = AS_A_SITE | {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    needs = [workload.split("_")[0]]
    run, profiled = run_workload(lab, workload, needs=needs, env=env, loading="preload")
    most = max(kernel["count"] for kernel in lab.report("site.jsonl")["kernels"])
    figure(f"{workload} under site: it has {profiled}; we counted {most} of 140")
    assert (profiled, most, run.messages) == ([20, 0, 20], 140, [])


@real_only
def test_jax_profiler_works_and_a_trace_goes_on_after_it(lab, figure):
    env = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    run, profiled = run_workload(lab, "jax_profiler", needs=["jax"], env=env, loading="preload")
    most = max(kernel["count"] for kernel in lab.report(run.log_path)["kernels"])
    figure(f"JAX's profiler: it has {profiled} of 20, 0 and 20 kernels; we have {most} of 100")
    assert (profiled, most) == ([20, 0, 20], 100)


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
@pytest.mark.parametrize("env", [{}, AS_A_SITE], ids=["asked", "site"])
def test_under_nvidias_profilers_we_stand_aside_and_tell_whoever_asked(lab, figure, tool, env):
    path = shutil.which(tool[0]) or pytest.skip(f"{tool[0]} is not installed")
    run = lab.run(
        path, *tool[1:], lab.program("steps"), "launch=3", "sync", env=env, loading="preload"
    )
    figure(f"{tool[0]}: {run.messages}; files {lab.files()}")
    assert "done\n" in run.stdout
    assert ("stand aside" in run.stdout + run.stderr) == (not env)
    assert any(name.startswith("theirs") for name in lab.files())
