"""The same as torch_profiler.py, with JAX and its profiler."""

import tempfile
import time
from pathlib import Path

import jax
import numpy

add_one = jax.jit(lambda values: values + 1)
numbers = jax.device_put(numpy.arange(1024, dtype=numpy.int32), jax.devices("gpu")[0])


def add(times):
    for _ in range(times):
        add_one(numbers).block_until_ready()


def profiled(times):
    with tempfile.TemporaryDirectory() as folder:
        with jax.profiler.trace(folder):
            add(times)
        (path,) = Path(folder).rglob("*.xplane.pb")
        planes = jax.profiler.ProfileData.from_file(str(path)).planes
        lines = [line for plane in planes if "GPU" in plane.name for line in plane.lines]
        seen = sum(len(list(line.events)) for line in lines if line.name.startswith("Stream"))
    time.sleep(1)
    add(30)
    return seen


add(10)
print([profiled(times) for times in (20, 0, 20)])
