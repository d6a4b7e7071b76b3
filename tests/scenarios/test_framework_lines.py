"""The GPU time of Python's frameworks leads to the user's own lines."""

import sys
from collections import Counter
from pathlib import Path

import pytest
from test_frameworks import run_workload

pytestmark = pytest.mark.real_only

WORKLOADS = Path(__file__).parent / "workloads"
WINDOW = {"GPU_PROFILE_TRACE_START": "off"}


def gpu_ns_by_line(log):
    """Work with no frame of the user's is under None, and that whose line is a guess is apart."""
    total_ns = Counter()
    for work in log.kernels + log.of("copy") + log.of("memset"):
        frames = log.frames(work) if "stack" in work else []
        lines = (str(frame["line"]) for frame in frames if frame.get("owner") == "user")
        line = next(lines, None)
        is_guess = line is not None and any(frame["kind"] == "inferred" for frame in frames)
        total_ns["inferred" if is_guess else line] += work["gpu_ns"]
    return total_ns


def table_of(pairs):
    cells = (f"{line}: {a / 1e6:.2f}/{b / 1e6:.2f}" for line, (a, b) in pairs.items())
    return f"Lines, our ms/theirs: {', '.join(cells)}"


@pytest.mark.alone
def test_a_models_lines_agree_with_torch_profiler(lab, figure):
    _, answer = run_workload(
        lab, "torch_lines", "eager", "torch.profiler", needs=["torch"], loading=None
    )
    theirs = Counter(answer)
    script = WORKLOADS / "torch_lines.py"
    # The one line that has nothing but views.
    views = str(1 + [".permute(" in line for line in script.read_text().split("\n")].index(True))
    # It has no lines for a graph's nodes, which are the same work.
    for mode, flags in [("eager", []), ("graph", []), ("eager", ["--operators"])]:
        name = f"{mode}{''.join(flags)}"
        command = [sys.executable, script, mode, "window"]
        lab.tool(
            "run",
            "--quiet",
            "--log",
            f"{name}.jsonl",
            *flags,
            "--",
            *command,
            env=WINDOW,
            timeout=120,
        )
        ours = gpu_ns_by_line(lab.log(f"{name}.jsonl"))
        pairs = {
            line: (ours["inferred" if line == views and not flags else line], total_ns)
            for line, total_ns in theirs.most_common(10)
        }
        figure(
            f"{name}: {1 - ours[None] / ours.total():.1%} of GPU time has a user's line, "
            f"{ours['inferred'] / ours.total():.1%} inferred. {table_of(pairs)}"
        )
        assert ours[None] < 0.05 * ours.total()
        for our_ns, their_ns in pairs.values():
            assert our_ns == pytest.approx(their_ns, rel=0.1)


@pytest.mark.alone
def test_compiled_work_leads_to_the_line_that_called_the_model(lab, figure):
    env = WINDOW | {"TORCHINDUCTOR_CACHE_DIR": lab.folder / "cache"}
    _, theirs = run_workload(
        lab, "torch_lines", "compiled", "torch.profiler", needs=["torch"], env=env, loading=None
    )
    run, _ = run_workload(lab, "torch_lines", "compiled", "window", needs=["torch"], env=env)
    ours = gpu_ns_by_line(run.log)
    pairs = {line: (ours[line], total_ns) for line, total_ns in theirs.items() if total_ns > 0}
    figure(f"compiled: {1 - ours[None] / ours.total():.2%} has a user's line. {table_of(pairs)}")
    for our_ns, their_ns in pairs.values():
        assert our_ns == pytest.approx(their_ns, rel=0.1, abs=5000)
    assert ours[None] < 0.05 * ours.total()
    users_files = {
        frame["source_file"] for frame in run.log.of("frame") if frame.get("owner") == "user"
    }
    assert [file.rsplit("/", 1)[1] for file in users_files] == ["torch_lines.py"]
    assert ours.most_common(1)[0][1] > 0.8 * ours.total()


@pytest.mark.parametrize("framework", ["jax", "triton", "cupy"])
def test_each_launch_of_a_framework_has_a_line_of_the_script(lab, framework):
    caches = {"TRITON_CACHE_DIR": lab.folder / "cache", "CUPY_CACHE_DIR": lab.folder / "cache"}
    env = caches | {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    run, _ = run_workload(lab, f"{framework}_add", 25, needs=[framework], env=env)
    for kernel in run.log.kernels:
        users = [frame for frame in run.log.frames(kernel) if frame.get("owner") == "user"]
        assert users[0]["source_file"].endswith(f"{framework}_add.py")
