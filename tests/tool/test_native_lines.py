"""report --by line for a native program, whose later launches have no stacks of their own."""

import subprocess
from pathlib import Path

import pytest
from command import kernel
from stacks import by_number, one_line
from timelines import MS, US, call, launched

# It stands for a runtime that is linked statically, and prints the stack that it was called from.
RUNTIME = """
#include <cstdio>
extern "C" void cudaMalloc() {
  std::printf("%ld %ld\\n", (long)cudaMalloc + 1, (long)__builtin_return_address(0));
}
"""
PROGRAM = """extern "C" void cudaMalloc();
namespace app { void step() {
  cudaMalloc();
  cudaMalloc();
  cudaMalloc();
} }
int main() { app::step(); }
"""


@pytest.fixture
def native(at):
    """The ids of the stacks of lines 3, 4 and 5."""
    Path("runtime.cpp").write_text(RUNTIME)
    Path("app.cpp").write_text(PROGRAM)
    subprocess.run(["c++", "-c", "runtime.cpp"], check=True)
    build = ["c++", "-g", "-no-pie", "-Wl,--build-id=0xabcdef01", "app.cpp", "runtime.o", "-oapp"]
    subprocess.run(build, check=True)
    module = {"type": "module", "module": 1, "path": str(Path("app").absolute())}
    at.definitions["module"] = module | {"build_id": "abcdef01"}
    printed = subprocess.check_output("./app", text=True).splitlines()
    frame = {"kind": "native", "module": 1}
    return {
        line: at(*(frame | {"offset": int(offset)} for offset in offsets.split()))
        for line, offsets in enumerate(printed, start=3)
    }


def taken(symbol, stack):
    return {"type": "stack", "symbol": symbol, "stack": stack}


def test_launches_with_no_stack_are_shared_among_their_kernels_and_marked(at, native):
    stacks = native[3], native[3], native[3], native[4]
    records = (
        *(taken("s", stack) for stack in stacks),
        *(kernel(gpu_ns=10, symbol="s", stack=stack) for stack in stacks),
        *(kernel(gpu_ns=100, symbol="s", id=n) for n in range(8)),
    )
    rows = at.report(*records)["lines"]
    assert by_number(rows, "gpu_ns", "count", "inferred_ns", "function", "source") == {
        3: (630, 9, 600, "app::step", None),
        4: (210, 3, 200, "app::step", None),
    }
    text = one_line(at.text(*records, by="line"))
    assert "app.cpp:3 in app::step 75.0%" in text
    assert "[trace] stacks = all" in text


def test_a_gap_has_the_lines_on_either_side_and_a_call_has_its_own(at, native):
    records = (
        taken("a", native[3]),
        taken("b", native[4]),
        launched("a", 0, MS, symbol="a", stack=native[3]),
        call("alloc", 2 * MS, MS, stack=native[5], bytes=64, address=8),
        launched("b", 11 * MS + 5 * US, MS, symbol="b"),
    )
    result = at.report(*records)
    sides = [result["gaps"][0][side] for side in ("previous_line", "next_line")]
    assert by_number(sides, "inferred") == {3: False, 4: True}
    assert by_number(result["lines"], "idle_ns") == {3: 0, 4: 9 * MS + 5 * US, 5: MS}
    assert by_number(result["memory"][0]["peak"]["lines"], "bytes") == {5: 64}
