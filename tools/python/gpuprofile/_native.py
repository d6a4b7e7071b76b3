"""The command and the library, which do all the work."""

from __future__ import annotations

import ctypes
import os
import subprocess
from functools import cache
from pathlib import Path

# Laid out as any other install is.
PREFIX = Path(__file__).absolute().parent / "native"
LIBRARY = str(PREFIX / "lib/libgpuprofile.so")

_Refuse = ctypes.CFUNCTYPE(None, ctypes.c_char_p)


class Error(RuntimeError):
    """Profiling cannot start, or logs cannot be read. The text says why, and what to do."""

    __module__ = "gpuprofile"


def output_of(arguments: list[str], variables: dict[str, str]) -> str:
    """Runs the command. A result counts even if the status is not 0, as it then says why itself."""
    done = subprocess.run(
        [PREFIX / "bin/gpuprofile", *arguments],
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode < 0 or not done.stdout:
        said = [line.removeprefix("gpuprofile: ") for line in done.stderr.splitlines()]
        raise Error("\n".join(said) or f"the command ended with status {done.returncode}")
    return done.stdout


# The library's functions are in libprof/entry/python_api.cpp.


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(LIBRARY)
    strings = ctypes.POINTER(ctypes.c_char_p)
    library.gpuprofile_attach.argtypes = [strings, strings, ctypes.c_size_t, _Refuse]
    library.gpuprofile_attach.restype = ctypes.c_bool
    return library


@cache
def ranges_in(path: str) -> ctypes.PyDLL | None:
    """A copy of the library, for its ranges. None if it is not there, or is an older release."""
    try:
        # These calls are brief, and keep the GIL: to get it back could take milliseconds.
        library = ctypes.PyDLL(path)
        library.gpuprofile_start_range.argtypes = [ctypes.c_char_p]
        library.gpuprofile_start_range.restype = ctypes.c_uint64
        library.gpuprofile_end_range.argtypes = [ctypes.c_uint64]
    except (OSError, AttributeError):
        return None
    return library


def attach(variables: dict[str, str]) -> None:
    strings = ctypes.c_char_p * len(variables)
    names = strings(*map(os.fsencode, variables))
    values = strings(*map(os.fsencode, variables.values()))
    reasons: list[bytes] = []
    refuse = _Refuse(reasons.append)
    if not _library().gpuprofile_attach(names, values, len(variables), refuse):
        raise Error(reasons[0].decode(errors="replace"))


def detach() -> None:
    _library().gpuprofile_detach()
