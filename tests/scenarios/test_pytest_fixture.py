"""The fixture gpu_time, in a pytest of its own."""

import re
import sys

import pytest
from pythons import start_python

pytestmark = pytest.mark.fake_only

TEST = """
import os, time
from gpu import run_steps as do

def step():
    do(os.environ["STEP"].encode())
    time.sleep(0.002)

def test_step(gpu_time):
    measured = gpu_time(step, rounds=10)
    print("\\nmeasured", measured.gpu_ns, measured.launches)
"""
BASELINE = "--gpu-baseline=baselines"


def run_pytest(lab, *options, step="", source=TEST, status=0, env=None):
    lab.write("test_it.py", source)
    env = {"STEP": step, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1} | (env or {})
    plugins = ["-p", "gpuprofile.pytest_plugin", "-p", "no:cacheprovider"]
    arguments = ["-m", "pytest", "-s", *plugins, *options]
    return start_python(lab, sys.executable, *arguments, env=env, loading=None).finish(status)


def test_it_gives_one_calls_time_on_the_gpu_whatever_the_config_asks_for(lab):
    lab.write("gpu_profile.ini", "[trace]\nkernels = nothing\n")
    env = {"GPU_PROFILE_METRICS": "gld_request", "GPU_PROFILE_TRACE_RANGE": "other"}
    run = run_pytest(lab, step="slow=1 slow=2", env=env)
    gpu_ns, launches = map(float, re.search(r"^measured (\S+) (\S+)$", run.stdout, re.M).groups())
    assert (gpu_ns, launches) == (pytest.approx(3_000_000, rel=0.01), 2)
    assert re.search(r"3,0\d\d\.\d us +2 launches  test_it.py::test_step", run.stdout)


def test_it_fails_on_slower_work_and_on_more_work_but_not_on_the_same_or_less(lab):
    run_pytest(lab, BASELINE, "--gpu-save", step="slow=2")
    (baseline,) = (lab.folder / "baselines").iterdir()
    saved = baseline.read_bytes()
    assert baseline.name.startswith("test_it-py-test_step.")
    run_pytest(lab, BASELINE, step="slow=2")
    run_pytest(lab, BASELINE, step="slow=1")
    assert "GPU time grew: +50.0%" in run_pytest(lab, BASELINE, step="slow=3", status=1).stdout
    assert "+100" in run_pytest(lab, BASELINE, step="slow=2 slow=2", status=1).stdout
    run_pytest(lab, BASELINE, "--gpu-fail-above=60%", step="slow=3")
    assert baseline.read_bytes() == saved


def test_a_gate_that_cannot_be_applied_does_not_pass(lab):
    assert "there is no baseline" in run_pytest(lab, BASELINE, step="slow=1", status=1).stdout
    assert "--gpu-save needs a folder" in run_pytest(lab, "--gpu-save", status=4).stderr
    lossy = run_pytest(lab, step="slow=1", env={"FAKE_CUDA_BAD_TIMES": 3}, status=1)
    assert "some of the function's work was not timed" in lossy.stdout
    stuck = run_pytest(lab, step="hang", env={"GPU_PROFILE_LOG_EXIT_WAIT": "50ms"}, status=1)
    assert "some of the function's work was not timed" in stuck.stdout


def test_it_loads_nothing_unless_it_is_used(lab):
    source = """
import sys
def test_nothing():
    print("\\nloaded", *sorted(name for name in sys.modules if name.startswith("gpuprofile")))
"""
    run = run_pytest(lab, source=source)
    assert "\nloaded gpuprofile gpuprofile.pytest_plugin\n" in run.stdout
    assert "GPU time" not in run.stdout
