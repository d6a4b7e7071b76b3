"""The wheel, installed offline into a new environment of the oldest and the newest Python."""

import html
import json
import re
import zipfile
from pathlib import Path

import pytest
from island import BUILD, DEMO, SOURCE, Island, assert_profiled, run

SIMULATION = {
    "STEPS_LIBRARY": BUILD / "tests/programs/fake/steps.so",
    "PYTHONPATH": SOURCE / "tests/scenarios/workloads/stacks",
    "PYTHONDONTWRITEBYTECODE": 1,
}


def wheel():
    (path,) = (SOURCE / "build-package").glob("*.whl")
    return path


@pytest.fixture(scope="module", params=["wheel-oldest", "wheel"])
def commands(request, tmp_path_factory):
    """The environment's bin. It sees the pytest and the Jupyter of the Python that made it."""
    folder = tmp_path_factory.mktemp("environment")
    python = SOURCE / ".deps" / request.param / "bin/python"
    run(python, "-m", "venv", "--system-site-packages", "--without-pip", folder)
    with Island() as offline:
        offline.run(folder / "bin/python", "-m", "pip", "install", "--no-index", wheel())
    return folder / "bin"


def test_one_wheel_serves_every_python_and_needs_no_other():
    assert re.fullmatch(r"gpuprofile-[\d.]+-py3-none-manylinux_2_28_x86_64.whl", wheel().name)
    with zipfile.ZipFile(wheel()) as archive:
        names = archive.namelist()
        (metadata,) = (archive.read(name) for name in names if name.endswith("/METADATA"))
    assert b"Requires-Dist" not in metadata
    assert "gpuprofile/py.typed" in names
    assert "gpuprofile/native/share/doc/gpuprofile/third-party/llvm" in names
    assert [name for name in names if "libcu" in name] == []


def test_the_command_profiles_a_program(island, commands):
    done = island.run(commands / "gpuprofile", "run", "--log", "run.jsonl", "--", DEMO)
    assert "sum_of_squares" in done.stderr
    assert_profiled("run.jsonl")


def test_a_program_inherits_nothing_of_the_commands_python(island, commands):
    script = "grep SigIgn /proc/self/status; echo ${LC_CTYPE-unset}; exit 3"
    options = {"env": {"LANG": "C"}, "status": 3}
    alone = island.run("sh", "-c", script, **options)
    profiled = island.run(commands / "gpuprofile", "run", "--", "sh", "-c", script, **options)
    assert profiled.stdout == alone.stdout


def test_the_api_profiles_a_block(island, commands):
    script = """if True:
        import gpuprofile
        from gpu import run_steps as do
        do(b"launch=100 sync")
        for metrics in ([], ["gld_request"]):
            with gpuprofile.profile(metrics=metrics) as run:
                do(b"launch=3")
            print([(kernel["count"], *kernel["counters"]) for kernel in run.kernels])
    """
    done = island.run(commands / "python", "-c", script, env=SIMULATION)
    assert done.stdout == "[(3,)]\n[(3, 'gld_request')]\n"


@pytest.mark.skipif(Path("/proc/driver/nvidia").exists(), reason="this machine has a driver")
def test_without_a_driver_profiling_is_refused_and_logs_can_be_read(island, commands):
    script = """if True:
        import gpuprofile, sys
        try:
            with gpuprofile.profile(): pass
        except gpuprofile.Error as error: print(error)
        print(gpuprofile.report(sys.argv[1]).findings[0]["code"])
    """
    (log,) = (SOURCE / "tests/corpus/recorded").glob("cuda_few_blocks.jsonl*")
    refusal, finding = island.run(commands / "python", "-c", script, log).stdout.splitlines()
    assert (refusal.startswith("no NVIDIA driver answers"), finding) == (True, "small_grid")


def test_pytest_finds_the_fixture_and_it_fails_on_a_regression(island, commands):
    Path("test_it.py").write_text("""if True:
        import os
        from gpu import run_steps as do
        def test_step(gpu_time):
            assert gpu_time(lambda: do(os.environb[b"STEP"])).launches == 1
    """)

    def pytest_with(step, *options, status=0):
        command = [commands / "python", "-m", "pytest", "--gpu-baseline=baselines", *options]
        return island.run(*command, env=SIMULATION | {"STEP": step}, status=status).stdout

    pytest_with("slow=2", "--gpu-save")
    pytest_with("slow=2")
    assert "GPU time grew: +50.0%" in pytest_with("slow=3", status=1)


CELLS = [
    "import gpuprofile\nfrom gpu import run_steps as do\ndo(b'launch=100 sync')",
    "with gpuprofile.profile() as run:\n    do(b'slow=2 launch=5')\nrun",
    "%%gpuprofile counted --metrics gld_request\nlaunches = 7\ndo(b'launch=%d' % launches)",
    "print(launches, counted.lines[0]['line'], counted.lines[0]['source'])\ncounted.to_pandas()",
    "%%gpuprofile failed\ndo(b'launch=2')\n1 / 0",
    "%%gpuprofile --metric-s x\nprint('ran')",
    "print(failed.kernels[0]['count'])",
]


@pytest.mark.parametrize("commands", ["wheel"], indirect=True)
def test_a_notebook_shows_the_page_and_profiles_a_cell(island, commands):
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [blank | {"source": source} for source in CELLS]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    Path("it.ipynb").write_text(json.dumps(notebook))
    execute = ["-m", "nbconvert", "--execute", "--allow-errors", "--inplace", "it.ipynb"]
    island.run(commands / "python", *execute, env=SIMULATION)

    _, block, cell, table, failing, misspelt, after = (
        {output["output_type"]: output for output in cell["outputs"]}
        for cell in json.loads(Path("it.ipynb").read_text())["cells"]
    )

    def shown(output, kind):
        return "".join(output["data"][kind])

    for output, launches in [(block["execute_result"], 6), (cell["display_data"], 7)]:
        assert f"{launches} launches of" in shown(output, "text/plain")
        (page,) = re.findall(r'<iframe [^>]* srcdoc="([^"]*)"', shown(output, "text/html"))
        assert html.unescape(page).lower().startswith("<!doctype html>")
    assert table["stream"]["text"] == ["7 3 do(b'launch=%d' % launches)\n"]
    assert "<th>gld_request</th>" in shown(table["execute_result"], "text/html")
    assert (failing["error"]["ename"], "display_data" in failing) == ("ZeroDivisionError", True)
    assert "unrecognized arguments: --metric-s" in "".join(misspelt["stream"]["text"])
    assert after["stream"]["text"] == ["2\n"]
