"""What the scenarios about counters share."""

import pytest

BLOCKS_COUNTER = "sm_cta_launched"
MANY_PASSES = "sm__throughput.avg.pct_of_peak_sustained_elapsed"
# What cuptiGetVersion says.
API_VERSIONS = {"12.4": 22, "12.6": 24, "12.9": 28, "13.0": 130001, "13.2": 130200}

either_replay = pytest.mark.parametrize("extra", [[], [MANY_PASSES]], ids=["one_pass", "replayed"])


def counting(*names, **keys):
    """The variables for these counters, and for other keys of [counters]."""
    env = {f"GPU_PROFILE_COUNTERS_{key.upper()}": value for key, value in keys.items()}
    return {"GPU_PROFILE_METRICS": ",".join(names)} | env


def cupti(release):
    """The variables that simulate this release, on a driver for CUDA 13.0."""
    return {"FAKE_CUDA_CUPTI_VERSION": API_VERSIONS[release], "FAKE_CUDA_DRIVER_VERSION": 13000}


def values(run, name=BLOCKS_COUNTER):
    return [kernel.get("counters", {}).get(name) for kernel in run.log.kernels]


def reasons(run):
    return [kernel.get("uncounted") for kernel in run.log.kernels]


def assert_added(run, times):
    """The simulated GPU keeps no data."""
    assert run.lab.gpu == "fake" or run.stdout == f"added {times} times\n"
