"""tools/install and pip, each in a fresh clone of the last commit."""

import os
import shutil
from pathlib import Path

from island import DEMO, SOURCE, assert_profiled, cached, run


def as_in_build():
    """With the options of build/, a compiler cache that it used spares most of the work."""
    names = "CMAKE_CXX_COMPILER_LAUNCHER", "CMAKE_COMPILE_WARNING_AS_ERROR", "CUDAToolkit_ROOT"
    return [f"-D{name}={cached(name)}" for name in names]


def variables():
    return os.environ | {
        "CUDA_HOME": cached("CUDAToolkit_ROOT"),
        "CXX": cached("CMAKE_CXX_COMPILER"),
        "CCACHE_BASEDIR": str(Path.cwd()),
        "TMPDIR": str(Path.cwd()),
        "npm_config_prefer_offline": "true",
    }


def assert_works(command):
    done = run(command, "run", "--log", "run.jsonl", "--", DEMO)
    assert "sum_of_squares" in done.stderr
    assert_profiled("run.jsonl")
    assert "uplot" in run(command, "report", "--html", "-", "run.jsonl").stdout


def test_an_install_from_a_git_url_outlives_its_source():
    run("git", "clone", "--quiet", SOURCE.as_uri(), "source")
    run("source/tools/install", "prefix", *as_in_build(), env=variables(), timeout=1800)
    shutil.rmtree("source")
    assert_works("prefix/bin/gpuprofile")
    assert Path("prefix/share/man/man1/gpuprofile.1").is_file()


def test_pip_installs_from_a_git_url():
    builder = SOURCE / ".deps/wheel/bin/python"
    run(builder, "-m", "venv", "--system-site-packages", "--without-pip", "environment")
    # No index is asked for scikit-build-core: the environment has it.
    install = [
        "environment/bin/python",
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-build-isolation",
    ]
    settings = {"CMAKE_ARGS": " ".join(as_in_build()), "SKBUILD_BUILD_DIR": "build"}
    run(*install, f"git+{SOURCE.as_uri()}", env=variables() | settings, timeout=1800)
    assert_works("environment/bin/gpuprofile")
    script = "import gpuprofile; print(len(gpuprofile.report('run.jsonl').kernels))"
    assert run("environment/bin/python", "-c", script).stdout == "4\n"
