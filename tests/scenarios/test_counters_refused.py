"""Where counters cannot be had, the times still are, and the user is told why."""

import pytest
from counted import MANY_PASSES, counting, either_replay

pytestmark = pytest.mark.fake_only

COUNTING = {"GPU_PROFILE_METRICS": "sm_cta_launched"}
LAUNCHES = 70  # A full batch, and a part of the next.


def launch(lab, **env):
    run = lab.run("cases", "launch", str(LAUNCHES), env=COUNTING | env)
    assert [kernel["name"] for kernel in run.log.kernels] == ["empty"] * LAUNCHES
    assert all(kernel["gpu_ns"] > 0 for kernel in run.log.kernels)
    return run


@pytest.mark.parametrize(
    ("error", "code", "remedy"),
    [
        (35, "counters_denied", "NVreg_RestrictProfilingToAdminUsers=0"),
        (26, "counters_busy", "dcgmi profile --pause"),
        (43, "counters_unavailable", "isolated instance"),
        (15, "counters_unavailable", "Update the driver"),
    ],
)
def test_a_refusal_is_explained_once(lab, error, code, remedy):
    run = launch(lab, FAKE_CUDA_FAIL=f"cuptiRangeProfilerEnable={error}")
    assert run.log.note_codes.count(code) == 1
    assert run.stderr.count(remedy) == 1
    assert {kernel["uncounted"] for kernel in run.log.kernels} == {"unavailable"}


@pytest.mark.parametrize(
    "function",
    [
        "cuptiProfilerInitialize",
        "cuptiDeviceGetChipName",
        "cuptiProfilerHostInitialize",
        "cuptiProfilerHostGetSubMetrics",
        "cuptiProfilerHostGetConfigImage",
        "cuptiProfilerHostEvaluateToGpuValues",
        "cuptiRangeProfilerSetConfig",
        "cuptiRangeProfilerStart",
        "cuptiRangeProfilerStop",
        "cuptiRangeProfilerDecodeData",
        "cuptiRangeProfilerGetCounterDataInfo",
        "cuptiActivityEnableContext",
        "cuCtxRecordEvent",
    ],
)
def test_any_failing_call_costs_only_the_counters(lab, function):
    run = launch(lab, FAKE_CUDA_FAIL=function)
    assert not any("counters" in kernel for kernel in run.log.kernels)
    assert run.stderr.count(f"counting failed ({function} returned 999)") == 1


def test_a_cupti_before_12_6_is_named_as_the_cause(lab):
    run = launch(lab, FAKE_CUDA_FAIL="cuptiProfilerHostInitialize=-1")
    assert run.log.note_codes.count("counters_too_old") == 1
    assert "CUDA 12.6 or later" in run.stderr


def test_a_batch_with_a_stranger_in_it_is_discarded(lab):
    run = launch(lab, FAKE_CUDA_EXTRA_RANGES="1")
    assert {kernel["uncounted"] for kernel in run.log.kernels} == {"mismatch"}
    assert not any("counters" in kernel for kernel in run.log.kernels)


@either_replay
@pytest.mark.parametrize(
    "loss",
    [{"FAKE_CUDA_EXTRA_RANGES": "1"}, {"FAKE_CUDA_FAIL": "cuptiRangeProfilerDecodeData=26"}],
    ids=["mismatch", "busy"],
)
def test_times_that_are_lost_with_the_counters_are_owned_up_to(lab, extra, loss):
    run = lab.run("cases", "launch", "3", env=counting("sm_cta_launched", *extra) | loss)
    assert any("gpu_ns" not in kernel for kernel in run.log.kernels) == bool(extra)
    assert ("have no times either" in run.stderr) == bool(extra)


def test_a_refusal_is_not_blamed_on_too_few_launches(lab):
    env = counting(MANY_PASSES, replay="never")
    run = launch(lab, **env, FAKE_CUDA_FAIL="cuptiRangeProfilerEnable=35")
    assert "too_few_to_spread" not in run.log.note_codes


def test_launches_are_decoded_together(lab):
    calls = lab.folder / "calls"
    launch(lab, FAKE_CUDA_CALLS=str(calls), GPU_PROFILE_LOG_FLUSH="1s")
    # A stall of the machine may end a batch early.
    assert 2 <= calls.read_text().split().count("cuptiRangeProfilerDecodeData") <= 4


def test_the_catalogue_is_loaded_only_for_counters(lab):
    calls = lab.folder / "calls"
    lab.run("cases", "launch", "1", env={"FAKE_CUDA_CALLS": str(calls)})
    assert "cuptiSubscribe" in calls.read_text()
    assert "cuptiProfiler" not in calls.read_text()


@pytest.mark.unsanitized
def test_a_program_under_a_sanitizer_is_timed_and_not_aborted(lab):
    run = launch(lab, LD_PRELOAD="libasan.so.8", ASAN_OPTIONS="detect_leaks=0")
    assert "runs under a sanitizer" in run.stderr
