"""Calls the simulated GPU from Python. The GIL is released in each call, as frameworks do."""

import atexit
import ctypes
import itertools
import json
import os
import traceback

_library = ctypes.CDLL(os.environ["STEPS_LIBRARY"])
# These two add no frame to a stack.
run_steps = _library.run_steps
launch_blocks = _library.launch_blocks

_blocks = itertools.count(2)
_expected = {}


def _expect(stack):
    blocks = next(_blocks)
    _expected[blocks] = [[frame.name, frame.filename, frame.lineno] for frame in reversed(stack)]
    return blocks


def launch():
    """Each launch has a grid of its own, by which the test finds its stack in expected.json."""
    launch_blocks(_expect(traceback.extract_stack(limit=256)))


@atexit.register
def _save():
    with open("expected.json", "w") as file:
        json.dump(_expected, file)
