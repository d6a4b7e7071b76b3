"""Launches from every kind of frame that Python has."""

import asyncio
import contextlib
import functools
import gc
import sys
import threading

from gpu import launch


def generator():
    yield launch()
    yield from (launch() for _ in range(2))


async def coroutine():
    launch()
    await asyncio.sleep(0)
    launch()


@contextlib.contextmanager
def managed():
    launch()
    try:
        yield
    finally:
        launch()


class Model:
    in_class_body = launch()

    def __init__(self):
        launch()

    def __call__(self, *inputs):
        return launch()

    def __del__(self):
        launch()

    @property
    def weight(self):
        return launch()


def recurse(depth):
    return recurse(depth - 1) if depth else launch()


def raises():
    try:
        raise ValueError(launch())
    except ValueError:
        launch()
    finally:
        launch()


class Name(str):
    """Its characters are not stored with it."""


def from_source(source, file):
    exec(compile(source, file, "exec"), {"launch": launch})


# Often enough for the interpreter to specialise its instructions.
for _ in range(70):
    model = Model()
    model(
        launch(),
        model.weight,
        [launch() for _ in range(2)],
    )
    sorted([1], key=lambda _: launch())
    functools.partial(launch)()
    list(generator())
with managed():
    raises()
asyncio.run(coroutine())
model.cycle = model
del model
gc.collect()

sys.setrecursionlimit(20_000)
recurse(10_000)

for name in ["größe", "обучение", "训练", "𐐷𐐯"]:
    from_source(f"def {name}():\n    launch()\n{name}()", f"/home/{name}/{name}.py")
far = "\n" * 70_000
from_source(
    f"for _ in range(2):\n    launch(){far}    launch()\n" + "x = 1\n" * 5000 + "launch()", "far"
)
code = compile("launch()", "plain", "exec").replace(co_name=Name("näme"), co_filename=Name("fïle"))
exec(code)

# Each code object is freed before the next is made, mostly at the same address.
for number in range(300):
    from_source("\n" * number + "launch()", "<string>")
    from_source("launch()", f"made_{number:03}.py")

thread = threading.Thread(target=raises)
thread.start()
thread.join()

with contextlib.suppress(ImportError):
    from greenlet import greenlet

    def green():
        launch()
        main.switch()
        launch()

    main, other = greenlet.getcurrent(), greenlet(green)
    other.switch()
    launch()
    other.switch()
