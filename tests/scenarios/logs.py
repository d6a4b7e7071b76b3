"""Reads logs strictly, and with none of the product's own code."""

import ctypes
import json
from functools import cached_property
from pathlib import Path


def _without_repeats(pairs):
    assert len(dict(pairs)) == len(pairs), f"a key is repeated in {pairs}"
    return dict(pairs)


def _refuse(constant):
    raise ValueError(f"{constant} is not JSON")


def parse_json(text):
    value = json.loads(text, object_pairs_hook=_without_repeats, parse_constant=_refuse)
    if "\\ud" in text.lower():
        json.dumps(value, ensure_ascii=False).encode()  # Raises on half of a surrogate pair.
    return value


def decompress(data):
    """Python has no zstd module before 3.14. Fails on a torn frame, as `zstd -dc` does."""
    zstd = ctypes.CDLL("libzstd.so.1")
    zstd.ZSTD_decompress.restype = ctypes.c_ssize_t
    zstd.ZSTD_decompress.argtypes = [ctypes.c_char_p, ctypes.c_size_t] * 2
    text = ctypes.create_string_buffer(min(1000 * len(data), 32 << 20))
    size = zstd.ZSTD_decompress(text, len(text), data, len(data))
    if size < 0:
        raise ValueError(f"zstd error {-size}")
    return ctypes.string_at(text, size)


def whole_frames(data):
    """Without the torn frame that a kill may leave at the end."""
    measure = ctypes.CDLL("libzstd.so.1").ZSTD_findFrameCompressedSize
    measure.restype, measure.argtypes = ctypes.c_ssize_t, [ctypes.c_char_p, ctypes.c_size_t]
    rest = data
    while rest and (size := measure(rest, len(rest))) > 0:
        rest = rest[size:]
    return data[: len(data) - len(rest)]


class Log:
    """The lines of one file, each a dict. If it is `cut_off`, a torn end is passed over."""

    def __init__(self, path, *, cut_off=False):
        self.path = Path(path)
        data = self.path.read_bytes()
        if self.path.suffix == ".zst":
            data = decompress(whole_frames(data) if cut_off else data)
        *lines, rest = data.split(b"\n")
        if rest and not cut_off:
            raise ValueError(f"{path} ends in a torn line: {rest[:100]!r}")
        self.lines = [parse_json(line.decode()) for line in lines]

    def of(self, kind):
        return [line for line in self.lines if line["type"] == kind]

    def only(self, kind):
        found = self.of(kind)
        assert len(found) == 1
        return found[0]

    @property
    def process(self):
        return self.only("process")

    @property
    def end(self):
        return self.only("end")

    @property
    def kernels(self):
        """In the order in which they were launched."""
        return sorted(self.of("kernel"), key=lambda line: (line["id"], line.get("start_ns", 0)))

    @property
    def timed_kernels(self):
        return [line for line in self.kernels if "start_ns" in line and line.get("gpu_ns", 0) > 0]

    @property
    def grids(self):
        """The number of blocks in each timed launch, by which programs tell theirs apart."""
        return [line["grid"][0] for line in self.timed_kernels]

    def summarised(self, key="count", kind="kernel", name=None):
        lines = [line for line in self.of("summary") if line["kind"] == kind]
        return sum(line.get(key, 0) for line in lines if name is None or line["name"] == name)

    def calls(self, kind):
        return [line for line in self.of("call") if line["kind"] == kind]

    def frames(self, line):
        """The frames of that line's stack, innermost first."""
        return self._stacks[line["stack"]]

    @cached_property
    def _stacks(self):
        frames = {line["frame"]: line for line in self.of("frame")}
        return {
            line["stack"]: [frames[frame] for frame in line["frames"]]
            for line in self.of("call_stack")
        }

    @property
    def notes(self):
        return self.of("note")

    @property
    def note_codes(self):
        return [note["code"] for note in self.notes]

    def checked(self):
        """Asserts what must hold of any log whose processes have all ended."""
        assert self.lines[0]["type"] == "process"
        assert self.lines[-1]["type"] == "end"
        for line in self.lines:
            if line["type"] == "process":
                proc, symbols, kernels = line["proc"], set(), 0
            assert line["proc"] == proc
            if line["type"] == "symbol":
                assert line["symbol"] not in symbols
                symbols.add(line["symbol"])
            elif line["type"] == "kernel":
                assert line["symbol"] in symbols
                kernels += 1
            elif line["type"] == "summary" and line["kind"] == "kernel":
                assert line["symbol"] in symbols
                kernels += line["count"]
            elif line["type"] == "end":
                assert kernels <= line["kernels"] <= kernels + line["lost"]
        return self
