"""Where a Python program's threads were while its GPU was idle, or when its work stalled."""

import signal
from collections import Counter

import pytest
from logs import Log
from pythons import EACH_PYTHON, run_source, users_line
from test_hangs import CUDA_FAILED

pytestmark = pytest.mark.fake_only


def ms_by_line(log):
    spans = Counter()
    for sample in log.of("host_sample"):
        spans[users_line(log, sample)] += sample["span_ns"] / 1e6
    return spans


@EACH_PYTHON
def test_a_gap_is_shared_among_the_lines_that_ran_in_it(lab, python):
    source = """
def compute(until):
    while time.monotonic() < until: sum(max(n, 1) for n in range(100))
for _ in range(10):
    do(b"launch=1 sync")
    time.sleep(0.02)
    began = time.monotonic(); compute(began + 0.06)
do(b"launch=1 sync")"""
    spans = ms_by_line(run_source(lab, source, python).finish().log)
    # A busy machine lengthens either, and may keep the sampler from running.
    assert spans[3] > spans[6] > 50
    assert spans[3] + spans[6] > 0.9 * spans.total()


def test_nothing_is_logged_of_the_host_while_the_gpu_is_busy(lab):
    source = "do(b'slow=1500')\ntime.sleep(0.7)\ndo(b'sync')\ntime.sleep(0.3)\ndo(b'launch=1 sync')"
    spans = ms_by_line(run_source(lab, source).finish().log)
    assert (spans[2], spans[4] > 200) == (0, True)


@pytest.mark.parametrize(
    ("before", "env"),
    [
        ("do(b'slow=4000'); time.sleep(4)", {}),
        ("do(b'sync'); time.sleep(0.3); do(b'start launch=1')", {"GPU_PROFILE_TRACE_START": "off"}),
    ],
    ids=["long_kernel", "closed_window"],
)
def test_a_gap_that_follows_a_quiet_time_has_each_of_its_lines(lab, before, env):
    source = before + "\ntime.sleep(0.1)" * 3 + "\ndo(b'launch=1 sync')"
    spans = ms_by_line(run_source(lab, source, env=env).finish().log)
    assert min(spans[line] for line in (2, 3, 4)) > 30


def test_a_helper_that_waits_its_turn_is_not_sampled_beside_the_thread_that_works(lab):
    source = """import gpu, queue, threading
def prefetch():
    while True: gpu.launch_blocks(1); batches.put(0)
batches = queue.Queue(1); threading.Thread(target=prefetch, daemon=True).start()
for _ in range(5):
    batches.get(); gpu.launch_blocks(1)
    time.sleep(0.1)"""
    spans = ms_by_line(run_source(lab, source).finish().log)
    assert spans[7] > 3 * spans[3]


def test_a_process_that_is_killed_where_it_sits_has_that_line(lab):
    run = run_source(lab, "do(b'launch=1 sync')\ntime.sleep(99)")
    run.wait_for_log(lambda log: ms_by_line(log)[2] > 1500)
    run.process.send_signal(signal.SIGKILL)
    log = Log(run.finish(-signal.SIGKILL).log_path, cut_off=True)
    assert users_line(log, log.of("host_sample")[-1]) == 2
    assert len(log.of("host_sample")) < 10


THREADS = """import threading
def load():
    time.sleep(99)
threading.Thread(target=load, daemon=True).start(); time.sleep(0.2)
do(b"{}")
do(b"sync")"""


def lines_of_threads(log):
    return sorted(users_line(log, line) for line in log.of("thread_stack"))


@EACH_PYTHON
@pytest.mark.parametrize("env", [{}, {"GPU_PROFILE_TRACE_SAMPLE": "3%"}], ids=["traced", "sampled"])
def test_a_stall_has_the_line_of_its_launch_and_of_every_thread(lab, python, env):
    run = run_source(lab, THREADS.format("hang"), python, env=env)
    log = run.wait_for_log(lambda log: len(log.of("thread_stack")) == 2)
    assert (users_line(log, log.only("unfinished")), lines_of_threads(log)) == (5, [3, 6])
    assert run.pid in [line.get("thread") for line in log.of("thread_stack")]


def test_a_fault_has_the_line_of_its_launch_and_of_every_thread(lab):
    log = run_source(lab, THREADS.format("slow=300 fault")).finish(CUDA_FAILED).log
    assert (users_line(log, log.only("unfinished")), lines_of_threads(log)) == (5, [3, 6])
