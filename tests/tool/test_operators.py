"""report --by operator, and run --operators."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from command import gpuprofile, kernel, moved_to
from stacks import one_line, summary


def operator(name, sizes):
    return f"{name}, seq = 8, op_id = 203, sizes = {sizes}, input_op_ids = [(196,0), (0,-1)]"


def test_work_counts_for_its_innermost_operator_with_its_shapes(at):
    linear = operator("aten::linear", "[[4, 2]]")
    small, large = (operator("aten::mm", sizes) for sizes in ("[[4, 2], [2, 7]]", "[[64, 2], []]"))
    records = (
        kernel("gemm", 0, 10, ranges=["step, the first", linear, small]),
        kernel("gemm", 0, 20, ranges=[small]),
        kernel("gemm", 0, 400, ranges=[large, "cublasSgemm"]),
        kernel("memcpyDtoH", 0, 5, type="copy", ranges=["aten::copy_, op_id = 3"]),
        kernel("own", 0, 7, ranges=["step, the first"]),
    )
    result = at.report(*records, by="operator")
    totals = [(row["name"], row["gpu_ns"], row["count"]) for row in result["operators"]]
    assert totals == [("aten::mm", 430, 3), ("aten::copy_", 5, 1)]
    assert result["operators"][0]["shapes"] == [
        {"sizes": "[[64, 2], []]", "gpu_ns": 400, "count": 1},
        {"sizes": "[[4, 2], [2, 7]]", "gpu_ns": 30, "count": 2},
    ]
    assert result["no_operator"] == {"gpu_ns": 7, "count": 1}
    assert "└ [[64, 2], []]" in at.text(*records, by="operator")


TORCH_SOURCE = """
#define OPERATOR(id, entry) struct id { static void entry(); }; void id::entry() {}
namespace at::_ops {
OPERATOR(add__Tensor, call) OPERATOR(sum_dim_IntList, redispatch) OPERATOR(linear, call)
}
const char* names[] = {"aten::add", "aten::add_", "aten::sum", "aten::sum_to_size", "aten::linear"};
"""


@pytest.fixture
def in_torch():
    """Gives a kernel's `stack` line in a library with the symbols and names of PyTorch's."""
    path = Path("libtorch_cpu.so").absolute()
    build = ["c++", "-std=c++17", "-shared", "-fPIC", "-Wl,--build-id=0xabcdef01", "-xc++", "-"]
    subprocess.run([*build, "-o", path], input=TORCH_SOURCE, text=True, check=True)
    symbols = subprocess.check_output(["nm", "-DC", "--defined-only", path], text=True).splitlines()

    def stack(symbol, *ids):
        found = [next(each for each in symbols if f"::{name}::" in each) for name in ids]
        offsets = [int(each.split()[0], 16) + 1 for each in found]
        line = {
            "type": "stack",
            "symbol": symbol,
            "modules": [str(path)],
            "build_ids": ["abcdef01"],
        }
        return line | {"frames": [0] * len(ids), "offsets": offsets}

    return stack


def test_without_ranges_an_operator_is_inferred_from_the_native_stack(at, in_torch):
    records = (
        in_torch("a", "add__Tensor", "linear"),
        in_torch("s", "sum_dim_IntList"),
        kernel("add", 0, 30, symbol="a"),
        kernel("add", 0, 4, symbol="a", ranges=[operator("aten::add_", "[]")]),
        summary("reduce", 5, 20, symbol="s"),
    )
    rows = at.report(*records, by="operator")["operators"]
    assert [(row["name"], row["gpu_ns"], row["count"], row["inferred_ns"]) for row in rows] == [
        ("aten::add_", 34, 2, 30),
        ("aten::sum", 20, 5, 20),
    ]
    text = one_line(at.text(*records, by="operator"))
    assert "~34 ns" in text
    assert "gpuprofile run --operators" in text


def test_with_neither_ranges_nor_the_library_that_ran_the_flag_is_named(at, in_torch):
    records = in_torch("a", "add__Tensor") | {"build_ids": ["1234"]}, kernel(symbol="a")
    assert at.report(*records, by="operator")["operators"] == []
    assert "gpuprofile run --operators" in one_line(at.text(*records, by="operator"))


# As in PyTorch, a thread has room for one profiler, and calls wait until CUDA is started.
FAKE_TORCH = {
    "__init__.py": "from . import autograd, cuda",
    "cuda.py": """
_queued = []
_lazy_call = _queued.append
def init():
    while _queued: _queued.pop()()
""",
    "autograd/__init__.py": """
from . import profiler
def _profiler_enabled(): return profiler.state() is not None
""",
    "autograd/profiler.py": """
import threading
_states = {}
class ProfilerState: NVTX = "nvtx"
_ExperimentalConfig = object
def ProfilerConfig(state, shapes, *rest): return state + "+shapes" * shapes
def state(): return _states.get(threading.get_ident())
def _enable_profiler(config, activities):
    assert state() is None, "Profiler is already enabled on this thread"
    _states[threading.get_ident()] = config
def _disable_profiler(): return _states.pop(threading.get_ident())
class profile:
    def __enter__(self): _enable_profiler("kineto", set())
    def __exit__(self, *error): self.result = _disable_profiler()
""",
}
IMPORTS = "import torch; from torch.autograd.profiler import profile, state\n"


@pytest.fixture
def python():
    """Runs a program under run --operators, with a stand-in for PyTorch, and gives its words."""
    for name, text in FAKE_TORCH.items():
        Path("packages/torch", name).parent.mkdir(parents=True, exist_ok=True)
        Path("packages/torch", name).write_text(text)

    def run(program, path="packages", complaint=None):
        env = os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
        result = gpuprofile("run", "--operators", "--", sys.executable, "-c", program, env=env)
        assert result.returncode == 0, result.stderr
        told = [line for line in result.stderr.splitlines() if "left no log file" not in line]
        assert [complaint in line for line in told] == [True] if complaint else told == []
        return result.stdout.split()

    return run


def test_ranges_begin_only_when_the_program_starts_cuda(python):
    program = "import importlib.util, sys; importlib.util.find_spec('torch')\n"
    program += "print('torch' in sys.modules)\n" + IMPORTS
    assert python(program + "print(state()); torch.cuda.init(); print(state())") == [
        "False",
        "None",
        "nvtx+shapes",
    ]


@pytest.mark.parametrize("start", ["torch.cuda.init()", ""], ids=["before", "inside"])
def test_the_programs_own_profiler_has_its_turn_wherever_cuda_starts(python, start):
    program = f"{start}\nown = profile()\nwith own: torch.cuda.init(); print(state())\n"
    assert python(IMPORTS + program + "print(own.result, state())") == [
        "kineto",
        "kineto",
        "nvtx+shapes",
    ]


def test_a_child_has_ranges_and_a_fork_that_cannot_use_cuda_has_none(python):
    child = IMPORTS + "torch.cuda.init(); print(state())"
    program = f"import os, subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])\n"
    program += "torch.cuda.init()\nif os.fork() == 0: print(state())\nelse: os.wait()"
    assert python(IMPORTS + program) == ["nvtx+shapes", "None"]


def test_ranges_end_with_the_thread_that_started_cuda(python):
    program = "import threading\ndef work(): torch.cuda.init(); print(state())\n"
    program += "thread = threading.Thread(target=work); thread.start(); thread.join()\n"
    program += "print(len(torch.autograd.profiler._states))"
    assert python(IMPORTS + program) == ["nvtx+shapes", "0"]


def test_the_programs_own_sitecustomize_still_runs_and_its_path_is_as_before(python):
    Path("packages/sitecustomize.py").write_text("print('theirs')\nMARK = 7")
    program = "import sitecustomize, sys\n"
    program += "print(sitecustomize.MARK, 'gpuprofile/operators' in str(sys.path))"
    assert python(program) == ["theirs", "7", "False"]


def test_an_empty_path_gains_no_entry_for_the_current_folder(python):
    (path,) = python("import os; print(os.environ['PYTHONPATH'])", path="")
    assert path.endswith("/lib/gpuprofile/operators")


def test_a_pytorch_that_refuses_is_told_of_once_and_the_program_goes_on(python):
    program = IMPORTS + "del torch.autograd.profiler.ProfilerState\ntorch.cuda.init()\n"
    program += "with profile(): pass\nprint(state())"
    assert python(program, complaint="--operators could not switch on") == ["None"]


def test_an_install_without_the_helper_says_so():
    tool = moved_to("prefix")
    Path("prefix/lib/gpuprofile/operators/sitecustomize.py").unlink()
    result = gpuprofile("run", "--operators", "--", "true", tool=tool)
    assert result.returncode == 2
    assert "sitecustomize.py" in result.stderr
