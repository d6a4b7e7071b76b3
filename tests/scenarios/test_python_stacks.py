"""Each launch, wait and allocation of a Python program has the stack that `traceback` gives."""

import json
import os
from pathlib import Path

import pytest
from logs import Log
from pythons import EACH_PYTHON, WORKLOADS, installed, run_source, start_python, users_line

pytestmark = pytest.mark.fake_only


def assert_stacks_are_tracebacks(lab, log):
    logged = {
        str(kernel["grid"][0]): [
            [frame["function"], frame["source_file"], frame["line"]] for frame in log.frames(kernel)
        ]
        for kernel in log.kernels
        if kernel["grid"][0] > 1
    }
    expected = json.loads((lab.folder / "expected.json").read_text())
    assert len(logged) == len(expected) > 1000
    for blocks, stack in expected.items():
        assert logged[blocks] == stack


@EACH_PYTHON
def test_each_stack_is_tracebacks_and_is_logged_once(lab, python):
    log = start_python(lab, python, WORKLOADS / "language.py").finish().log
    assert_stacks_are_tracebacks(lab, log)
    for kind, key in [("call_stack", "stack"), ("frame", "frame")]:
        ids = [line[key] for line in log.of(kind)]
        assert len(ids) == len(set(ids))
    assert [note for note in log.notes if note["level"] != "info"] == []


@EACH_PYTHON
def test_threads_that_compile_and_collect_garbage_get_no_wrong_line(lab, python):
    log = start_python(lab, python, WORKLOADS / "stress.py").finish(timeout=120).log
    assert_stacks_are_tracebacks(lab, log)
    assert log.of("host_sample")
    for frame in log.of("frame"):
        if frame.get("source_file", "").startswith("line_"):
            # A sample may find it just as it starts.
            assert frame.get("line") in (int(frame["source_file"].removeprefix("line_")), 1, None)


def test_waits_allocations_copies_and_failures_have_their_lines(lab):
    steps = ["alloc=4096", "memset=4096", "slow=30", "poll", "slow=5 sync", "to_host=4096"]
    steps += ["refused=1", "free"]
    log = run_source(lab, "\n".join(f"do(b'{step}')" for step in steps)).finish().log
    lines = {
        kind: sorted(users_line(log, line) for line in log.calls(kind))
        for kind in ("alloc", "wait", "launch", "free")
    }
    assert lines == {"alloc": [1], "wait": [4, 5, 6], "launch": [7], "free": [8]}
    assert [users_line(log, log.only(kind)) for kind in ("memset", "copy")] == [2, 6]


@pytest.mark.parametrize(("graphs", "lines"), [("nodes", [2, 3] * 2), ("whole", [5, 5])])
def test_a_graphs_nodes_have_the_lines_of_their_capture(lab, graphs, lines):
    steps = ["capture", "launch=1", "slow=1", "end_capture", "start replay=2 sync"]
    env = {"GPU_PROFILE_TRACE_GRAPHS": graphs, "GPU_PROFILE_TRACE_START": "off"}
    log = run_source(lab, "\n".join(f"do(b'{step}')" for step in steps), env=env).finish().log
    assert [users_line(log, line) for line in log.kernels + log.of("graph")] == lines


def test_frames_say_whose_code_they_are(lab):
    lab.write("env/site-packages/trainer.py", "def fit(step):\n    exec('step()')")
    source = "import sys, functools; sys.path.append('env/site-packages'); import trainer\n"
    source += "trainer.fit(functools.singledispatch(lambda _: do(b'launch=1')).__get__(0))"
    log = run_source(lab, source).finish().log
    assert [
        (Path(frame["source_file"]).name, frame["owner"])
        for frame in log.frames(log.only("kernel"))
    ] == [
        ("main.py", "user"),
        ("functools.py", "library"),
        ("<string>", "generated"),
        ("trainer.py", "library"),
        ("main.py", "user"),
    ]


@pytest.mark.unsanitized
@pytest.mark.parametrize("python", [installed("pytorch-2.10"), installed("pytorch-2.14")])
@pytest.mark.parametrize(
    ("mode", "of_the_view"),
    [
        ("plain", (("backward", "inferred"), "loss = hidden.sum()")),
        ("ranges", (("backward",), "hidden = hidden[:2]")),
    ],
)
def test_backward_work_has_the_line_of_its_forward_operator(lab, python, mode, of_the_view):
    run = start_python(lab, python, WORKLOADS / "backward.py", mode).finish(timeout=120)
    operators = json.loads(run.stdout)
    source = (WORKLOADS / "backward.py").read_text().splitlines()
    found = set()
    for kernel in run.log.kernels:
        frames = run.log.frames(kernel)
        marks = tuple(frame["kind"] for frame in frames if frame["kind"] != "python")
        (line,) = (frame["line"] for frame in frames if frame.get("function") == "step")
        found.add(
            (operators[str(kernel["grid"][0])].split(".")[0], marks, source[line - 1].strip())
        )
    assert found == {
        ("tanh", (), "hidden = torch.tanh(weight)"),
        ("tanh_backward", ("backward",), "hidden = torch.tanh(weight)"),
        ("sigmoid", (), "hidden = torch.sigmoid(hidden)"),
        ("sigmoid_backward", ("backward",), "hidden = torch.sigmoid(hidden)"),
        ("sum", (), "loss = hidden.sum()"),
        ("slice_backward", *of_the_view),
        ("ones_like", (), "loss.backward()"),
        ("add_", (), "loss.backward()"),
    }


def test_a_thread_with_no_frames_borrows_the_line_that_waits_for_it(lab):
    source = """import ctypes, gpu
do(b"launch=1")
libc, thread = ctypes.CDLL(None), ctypes.c_ulong()
libc.pthread_create(ctypes.byref(thread), None, do, b"sleep=200 launch=1")
libc.pthread_join(thread, None)
"""
    log = run_source(lab, source).finish().log
    frames = log.frames(log.kernels[1])
    assert [(frame["kind"], frame.get("line")) for frame in frames] == [
        ("inferred", None),
        ("python", 5),
    ]


@pytest.mark.unsanitized
@EACH_PYTHON
def test_an_embedded_python_is_read_from_its_start_to_its_end(lab, python):
    home = Path(python).parents[1]
    libraries = list(home.glob("lib/libpython3.*.so.1.0"))
    if not libraries:
        pytest.skip("it has no library")
    code = "python=def step():\n    launch()\nstep()"
    life = [f"embed_python={libraries[0]}", code, "launch=1", "end_python", "launch=1"]
    log = lab.run("steps", "slow=1", *life, *life, env={"PYTHONHOME": home}).log
    stacks = [
        [frame["line"] for frame in log.frames(kernel) if "line" in frame]
        if "stack" in kernel
        else []
        for kernel in log.kernels
    ]
    assert stacks == [[], [2, 3], [], [], [2, 3], [], []]


@pytest.mark.unsanitized
@pytest.mark.parametrize("python", [installed("python-3.14")])
def test_a_subinterpreters_launch_has_its_own_line(lab, python):
    inner = "import ctypes, os\\nctypes.CDLL(os.environ['STEPS_LIBRARY']).launch_blocks(7)"
    source = f'from concurrent import interpreters\ninterpreters.create().exec("{inner}")'
    log = run_source(lab, source, python).finish().log
    assert log.frames(log.only("kernel"))[0]["line"] == 2


@pytest.mark.unsanitized
@pytest.mark.parametrize("python", [installed("python-free-threaded"), installed("python-3.8")])
def test_a_python_that_cannot_be_read_is_named_once_and_the_rest_is_logged(lab, python):
    run = run_source(lab, "do(b'launch=3 slow=1 sync')", python).finish()
    assert run.log.note_codes.count("no_python_stacks") == 1
    assert ("free-threaded" in run.messages[0]) != ("Python 3.8." in run.messages[0])
    assert len(run.log.timed_kernels) == 4
    assert {frame["kind"] for frame in run.log.of("frame")} == {"native"}


def test_a_spawned_worker_is_not_taken_for_python_dash_c(lab):
    source = """import multiprocessing
def work():
    exec("do(b'launch=1 sync')")
if __name__ == "__main__":
    multiprocessing.get_context("spawn").Process(target=work).start()"""
    run_source(lab, source).finish()
    (log,) = lab.logs()
    assert users_line(log, log.only("kernel")) == 3


# Each has a frame and a stack of its own.
MANY_STACKS = "[exec(compile('do(b\"launch=1\")', f'{n}.py', 'exec')) for n in range(4200)]\n"


def test_a_hang_has_its_stacks_in_a_summary_that_has_no_room_for_others(lab):
    env = {"GPU_PROFILE_LOG_DETAIL": "summary"}
    run = run_source(lab, MANY_STACKS + "do(b'hang')\ndo(b'sync')", env=env)
    log = run.wait_for_log(lambda log: log.of("thread_stack"))
    assert [users_line(log, log.only(kind)) for kind in ("unfinished", "thread_stack")] == [2, 3]
    assert "stacks_left_out" in log.note_codes


def test_a_log_that_is_begun_again_defines_its_latest_stacks_again(lab):
    source = MANY_STACKS + "for _ in range(3): do(b'slow=1 sync ask')"
    run = run_source(lab, source, env={"GPU_PROFILE_LOG": "log.jsonl"}).wait_until_ready()
    lab.wait_for_kernels("log.jsonl", 4201)
    (lab.folder / "log.jsonl").unlink()
    run.answer().wait_until_ready()
    lab.wait_for_kernels("log.jsonl", 1)
    run.answer().wait_until_ready().answer().finish()
    log = Log(lab.folder / "log.jsonl")
    assert [users_line(log, kernel) for kernel in log.kernels] == [2, 2]


def test_stacks_can_be_turned_off(lab):
    env = {"GPU_PROFILE_TRACE_STACKS": "off"}
    log = run_source(lab, "do(b'slow=1 sync'); time.sleep(0.1)", env=env).finish().log
    assert len(log.kernels) == 1
    assert not any("stack" in line for line in log.lines)


def test_a_forked_child_frees_code_unharmed(lab):
    source = """import os
do(b"launch=1")
if os.fork() == 0:
    os._exit(sum(eval("1") for _ in range(7)))
print("child", os.waitstatus_to_exitcode(os.wait()[1]))"""
    assert run_source(lab, source).finish().printed("child") == [7]


@pytest.mark.unsanitized
def test_memory_stays_flat_when_every_stack_is_new(lab):
    source = """import gpu
for batch in range(3):
    for number in range(50_000):
        exec(compile("gpu.launch_blocks(1)", f"{batch}_{number}", "exec"))
    do(b"sync sleep=600 ask")"""
    run = run_source(lab, source, env={"GPU_PROFILE_LOG": os.devnull})
    sizes = []
    for _ in range(3):
        sizes.append(run.wait_until_ready().resident_bytes)
        run.answer()
    run.finish()
    assert sizes[2] - sizes[1] < 3e6


@pytest.mark.parametrize(
    ("setting", "estimated"),
    [({"GPU_PROFILE_LOG_DETAIL": "summary"}, None), ({"GPU_PROFILE_CONFIG": "site"}, True)],
)
def test_a_summary_divides_a_kernels_time_among_its_lines(lab, setting, estimated):
    source = "\nfor _ in range(10):\n    do(b'slow=10 sync')\n    do(b'slow=30 sync')"
    env = setting | {"GPU_PROFILE_LOG": "log.jsonl"}
    run_source(lab, source, env=env, loading="preload").finish()
    log = lab.log("log.jsonl")
    totals = {3: 0, 4: 0}
    for line in log.of("stack_total"):
        assert (line["name"], line.get("estimated")) == ("wait_ns", estimated)
        totals[users_line(log, line)] += line["total_ns"]
    assert totals == pytest.approx({3: 100e6, 4: 300e6}, rel=0.25 if estimated else 0.01)
    assert "slow=" not in log.path.read_text()
    assert not log.of("host_sample")
