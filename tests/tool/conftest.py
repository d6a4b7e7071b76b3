import os

import pytest
from stacks import Stacks


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, with none of the user's profiling variables."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if "PROFILE" in name or "INJECTION64" in name or name in ("LD_PRELOAD", "NO_COLOR"):
            monkeypatch.delenv(name)


@pytest.fixture
def at():
    """`at(frame, ...)` is the id of that stack, and `at.report(record, ...)` reports on them."""
    return Stacks()
