"""Threads launch, compile and collect garbage, with pauses in which their stacks are sampled. Some
are still at it when Python shuts down."""

import gc
import itertools
import sys
import threading
import time

import gpu


def work(number, launch):
    def numbers(count):
        yield from range(count)

    # Any frame that has this file's name must have this line.
    source = "\n" * number + "cycle = [sum(numbers(3000))]; cycle.append(cycle); launch()"
    exec(compile(source, f"line_{number + 1}", "exec"), {"numbers": numbers, "launch": launch})
    if number % 20 == 0:
        gc.collect()


def run(numbers, launch):
    for number in numbers:
        work(number, launch)


def launch_unchecked():
    gpu.launch_blocks(1)


sys.setswitchinterval(1e-4)
for _ in range(3):
    threads = [threading.Thread(target=run, args=(range(150), gpu.launch)) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
for _ in range(2):
    endless = (itertools.cycle(range(150)), launch_unchecked)
    threading.Thread(target=run, args=endless, daemon=True).start()
time.sleep(0.05)
