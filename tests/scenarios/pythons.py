"""Runs Python programs on the simulated GPU, under each interpreter that is at hand."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

# Where `.ci/run` installs them.
INSTALLED = Path(__file__).parents[2] / ".deps"
WORKLOADS = Path(__file__).parent / "workloads/stacks"


def installed(name):
    python = INSTALLED / name / "bin/python"
    missing = pytest.mark.skipif(not python.exists(), reason=f"there is no .deps/{name}")
    return pytest.param(python, id=name, marks=missing)


EACH_PYTHON = pytest.mark.parametrize(
    "python",
    [pytest.param(sys.executable, id="own")]
    + [installed(f"python-3.{minor}") for minor in range(9, 15)],
)


def start_python(lab, python, *arguments, env=None, loading="injection"):
    linked = subprocess.run(["ldd", lab.library], capture_output=True, text=True).stdout
    # A sanitizer has to be loaded first.
    preloads = re.findall(r"=> (\S+/lib[at]san\.so\S*)", linked)
    preloads += [str(lab.library)] * (loading == "preload")
    variables = {
        "STEPS_LIBRARY": lab.program("steps.so"),
        "PYTHONPATH": f"{WORKLOADS}:{lab.prefix}/python",
        "LD_PRELOAD": ":".join(preloads) or None,
        # Python frees little as it ends.
        "LSAN_OPTIONS": "detect_leaks=0",
    }
    return lab.start(python, "-B", *arguments, env=variables | (env or {}), loading=loading)


def run_source(lab, source, python=sys.executable, **options):
    """Starts it as main.py. There, `do(b"launch=1 sync")` runs steps, with no frame of its own."""
    script = lab.write("main.py", f"from gpu import run_steps as do; import time; {source}")
    return start_python(lab, python, script, **options)


def users_line(log, line):
    return next(frame["line"] for frame in log.frames(line) if frame.get("owner") == "user")
