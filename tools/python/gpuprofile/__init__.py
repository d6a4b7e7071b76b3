"""Says where a GPU's time went.

    with gpuprofile.profile() as run:
        step()
    print(run)

pytest and the `gpuprofile` command import this file at every start, so each name is imported only
when it is first used.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._native import Error
    from ._notebook import load_ipython_extension as load_ipython_extension
    from ._recording import Run, profile
    from ._recording import range as range
    from ._results import Diff, Report, diff, report
    from ._timing import GpuTime, GpuTimer

# Without `range`, which would hide Python's own after `import *`.
__all__ = [
    "Diff",
    "Error",
    "GpuTime",
    "GpuTimer",
    "Report",
    "Run",
    "diff",
    "profile",
    "report",
]

_MODULE_OF = {
    "Error": "_native",
    "load_ipython_extension": "_notebook",
    **dict.fromkeys(["Run", "profile", "range"], "_recording"),
    **dict.fromkeys(["Diff", "Report", "diff", "report"], "_results"),
    **dict.fromkeys(["GpuTime", "GpuTimer"], "_timing"),
}

# Hidden from type checkers, which would otherwise accept any name.
if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        globals()[name] = getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
        return globals()[name]

    def __dir__():
        return [*__all__, "range"]

    # In a notebook, importing the package is enough to have `%%gpuprofile`.
    if _shell := getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)():
        __getattr__("load_ipython_extension")(_shell)
