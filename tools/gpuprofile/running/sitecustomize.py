"""Has PyTorch put an NVTX range around each operator, for `gpuprofile run --operators`.

Every Python that the run starts imports this file, so it imports nothing heavy itself, and its
annotations are in quotes. It waits for the program to import torch, and then for the program to
start CUDA: starting it any earlier would break forks, and CUDA_VISIBLE_DEVICES that is set late.
"""

import atexit
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from typing import Any


def give_up(error: Exception) -> None:
    sys.stderr.write(
        f"gpuprofile: --operators could not switch on PyTorch's ranges ({error!r}), so "
        "`report --by operator` can only infer them.\n"
    )


class Ranges:
    """What torch.autograd.profiler.emit_nvtx does, without its wait for the GPU.

    A thread has room for one profiler, so ours steps aside while the program runs its own.
    """

    def __init__(self, torch: "Any") -> None:
        self.profiler = torch.autograd.profiler
        self.is_any_on = torch.autograd._profiler_enabled
        self.disable = self.profiler._disable_profiler
        self.enable = self.profiler._enable_profiler
        # The thread that started CUDA. PyTorch passes its profiler on to the autograd threads.
        self.thread = 0
        self.is_on = False
        # It is imported here, and not in each Python that never uses PyTorch.
        import threading

        self.this_thread = threading.get_ident
        self.thread_data = threading.local()

        legacy = sys.modules.get("torch.autograd.profiler_legacy")
        for module, suffix in ((self.profiler, ""), (legacy, "_legacy")):
            self.wrap(module, "_enable_profiler" + suffix)
            self.wrap(module, "_disable_profiler" + suffix)
        torch.cuda._lazy_call(self.begin)

    def wrap(self, module: "Any", name: str) -> None:
        """Ours resumes after the call unless that leaves the program's own profiler running."""
        if not hasattr(module, name):
            return
        original = getattr(module, name)

        def wrapper(*arguments: "Any", **options: "Any") -> "Any":
            self.stop()
            try:
                return original(*arguments, **options)
            finally:
                self.resume()

        setattr(module, name, wrapper)

    def begin(self) -> None:
        self.thread = self.this_thread()
        # PyTorch complains of a profiler that is still on when its thread ends.
        self.thread_data.ending = CallOnDeletion(self.end)
        atexit.register(self.end)
        os.register_at_fork(after_in_child=self.end)
        self.resume()

    def end(self) -> None:
        self.stop()
        self.thread = 0

    def resume(self) -> None:
        if self.thread != self.this_thread() or self.is_any_on():
            return
        try:
            record_shapes = True
            config = self.profiler.ProfilerConfig(
                self.profiler.ProfilerState.NVTX,
                record_shapes,
                *[False] * 4,
                self.profiler._ExperimentalConfig(),
            )
            self.enable(config, set())
            self.is_on = True
        except Exception as error:
            self.thread = 0
            give_up(error)

    def stop(self) -> None:
        if self.is_on and self.thread == self.this_thread():
            self.is_on = False
            if self.is_any_on():
                self.disable()


class CallOnDeletion:
    def __init__(self, call: "Callable[[], None]") -> None:
        self.call = call

    def __del__(self) -> None:
        self.call()


class TorchWatcher:
    """An import finder that finds nothing itself, and acts once `import torch` has run."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name != "torch":
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            if hasattr(spec.loader, "exec_module"):
                self.watch(spec.loader)
            return spec
        return None

    def watch(self, loader: "Any") -> None:
        """Libraries also look torch up without importing it, so the watch lasts until it runs."""
        run_module = loader.exec_module

        def run_and_attach(module: "Any") -> None:
            run_module(module)
            if module.__name__ != "torch" or self not in sys.meta_path:
                return
            sys.meta_path.remove(self)
            try:
                Ranges(module)
            except Exception as error:
                give_up(error)

        loader.exec_module = run_and_attach


def run_hidden_sitecustomize() -> None:
    """Python imports only the first on its path. The program then sees the path as without us."""
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


sys.meta_path.insert(0, TorchWatcher())
run_hidden_sitecustomize()
