"""When CUDA or CUPTI lets us down, the program runs as it would have, and the user is told why."""

import pytest
from lab import side_by_side

pytestmark = pytest.mark.fake_only

CUDA_FAILED = 3


# It has work of every kind, so that the library makes every call that it has for tracing.
SCRIPT = "alloc=64 memset=64 capture launch=5 end_capture replay=1 stop start launch=5 sync exit=9"
SETTINGS = {"GPU_PROFILE_TRACE_MIGRATIONS": "on", "GPU_PROFILE_LOG_EXIT_WAIT": "200ms"}


def calls_made(lab, loading):
    path = lab.folder / f"calls_by_{loading}"
    lab.steps(SCRIPT, env=SETTINGS | {"FAKE_CUDA_CALLS": path}, loading=loading).finish(9)
    return set(path.read_text().split())


@pytest.mark.parametrize("failing_from", [1, 2, 5])
def test_any_one_call_of_ours_may_fail(lab, failing_from):
    def fail(function):
        env = SETTINGS | {"FAKE_CUDA_FAIL": f"{function}@{failing_from}"}
        run = lab.steps(SCRIPT, env=env).finish(9)
        assert run.stdout == "allocated 1\n", function
        assert len(set(run.messages)) == len(run.messages), function
        complete = len(run.log.timed_kernels) == 10 and len(run.log.of("device")) == 1
        explained = any(note["text"] in run.messages for note in run.log.notes)
        assert complete or explained, function
        if function.startswith("cupti") and failing_from == 1:
            assert function in run.stderr

    ours = calls_made(lab, "injection") - calls_made(lab, None)
    assert {"cuptiSubscribe", "cuptiGetGraphNodeId", "cuDeviceGetName"} <= ours
    side_by_side(fail, sorted(ours))


def test_with_no_gpu_the_program_gets_its_own_error(lab):
    env = {"FAKE_CUDA_DEVICES": 0}
    bare = lab.run("cases", "launch", 1, env=env, loading=None, status=CUDA_FAILED)
    run = lab.run("cases", "launch", 1, env=env, status=CUDA_FAILED)
    assert bare.stderr in run.stderr
    assert run.log.note_codes == ["cuda_failed"]


@pytest.mark.unsanitized
def test_with_no_driver_the_program_runs_as_it_would_have(lab):
    program = lab.program("cases", gpu="real")
    bare = lab.run(program, "launch", 1, loading=None, status=None)
    if "cudaErrorInsufficientDriver" not in bare.stderr:
        pytest.skip("this machine has a driver")
    preloaded = lab.run(program, "launch", 1, loading="preload", status=CUDA_FAILED)
    assert (preloaded.stdout, preloaded.stderr) == (bare.stdout, bare.stderr)


@pytest.mark.parametrize(
    ("env", "code", "words"),
    [
        ({"GPU_PROFILE_CUPTI": "/nowhere/libcupti.so"}, "cupti_unusable", ["/nowhere/libcupti.so"]),
        ({"GPU_PROFILE_CUPTI": "libc.so.6"}, "cupti_unusable", ["libc.so.6"]),
        ({"FAKE_CUDA_DRIVER_VERSION": 11080}, "no_cupti", ["11.8"]),
        (
            {"FAKE_CUDA_DRIVER_VERSION": 13000, "FAKE_CUDA_CUPTI_VERSION": 140100},
            "cupti_mismatch",
            ["13.0", "14.1"],
        ),
        (
            {
                "FAKE_CUDA_DRIVER_VERSION": 13000,
                "FAKE_CUDA_CUPTI_VERSION": 130200,
                "FAKE_CUDA_FAIL": "cuptiSubscribe=15",
            },
            "cupti_mismatch",
            ["13.0", "13.2"],
        ),
        ({"FAKE_CUDA_FAIL": "cuptiSubscribe=39"}, "other_profiler", ["another profiler"]),
    ],
    ids=["missing", "not_cupti", "none_suits", "too_new", "refuses_driver", "in_use"],
)
def test_without_a_usable_cupti_the_cause_is_named(lab, env, code, words):
    run = lab.run("cases", "launch", 10, env=env)
    assert run.stdout == "done\n"
    assert run.log.note_codes == [code]
    (message,) = run.messages
    assert [word for word in words if word not in message] == []


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"GPU_PROFILE_TRACE_KERNELS": "no_such_kernel"}, "[trace] kernels"),
        ({"GPU_PROFILE_TRACE_START": "off"}, "cudaProfilerStart"),
    ],
)
def test_a_log_left_empty_by_a_setting_is_explained(lab, env, cause):
    run = lab.run("cases", "launch", 10, env=env)
    assert run.log.kernels == []
    (message,) = run.messages
    assert cause in message


def test_launches_that_yield_no_records_are_noticed_while_the_program_runs(lab):
    run = lab.steps("launch=10 sync ask", env={"FAKE_CUDA_RECORDS": 0})
    log = run.wait_for_log(lambda log: log.note_codes == ["no_records"])
    assert log.process["cupti_version"] in run.answer().finish().messages[0]


def test_launches_for_which_cupti_has_no_record_are_counted_as_lost(lab):
    script = "stop capture start launch=3 end_capture launch=10 sync"
    run = lab.steps(script, env={"FAKE_CUDA_RECORDS": 4}).finish()
    log = run.log
    assert (len(log.kernels), log.end["lost"], log.note_codes) == (4, 6, ["records_missing"])
    assert "is incomplete, as records were lost: 6 in all" in run.messages[-1]


@pytest.mark.parametrize("detail", ["launches", "summary"])
def test_records_with_zero_or_reversed_times_are_counted_and_kept_out_of_the_figures(lab, detail):
    env = {"FAKE_CUDA_BAD_TIMES": 5, "GPU_PROFILE_LOG_DETAIL": detail}
    run = lab.steps("launch=100 sync", env=env).finish()
    (kernel,) = lab.report(run.log_path)["kernels"]
    assert kernel["count"] == 100
    assert kernel["total_ns"] == 80 * kernel["min_ns"] == 80 * kernel["max_ns"] > 0
