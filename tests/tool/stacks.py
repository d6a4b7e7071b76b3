"""Python stacks for hand-made logs."""

import zlib

from command import end, gpuprofile, lines, process, report, saved

PACKAGES = "/env/lib/python3.12/site-packages"
BACKWARD = {"kind": "backward"}
INFERRED = {"kind": "inferred"}


def user(line, function="<module>", file="/job/train.py"):
    frame = {"kind": "python", "function": function, "source_file": str(file), "line": line}
    return frame | {"owner": "user"}


def library(line, function="forward", file="torch/nn/linear.py"):
    return user(line, function, f"{PACKAGES}/{file}") | {"owner": "library"}


def generated(line):
    return user(line, "call", "/cache/torchinductor/c7x.py") | {"owner": "generated"}


class Stacks:
    """Gives stacks their ids, and puts their definitions into a log."""

    def __init__(self):
        self.definitions = {}

    def _define(self, kind, key, keys):
        number = zlib.crc32(repr(keys).encode())
        self.definitions[kind, number] = {"type": kind, key: number, **keys}
        return number

    def __call__(self, *frames):
        """The frames are innermost first."""
        numbers = [self._define("frame", "frame", frame) for frame in frames]
        return self._define("call_stack", "stack", {"frames": numbers})

    def log(self, *records, **about):
        return saved(lines(process(**about), *self.definitions.values(), *records, end()))

    def report(self, *records, by="line", **about):
        return report("--by", by, self.log(*records, **about))

    def text(self, *records, by=None, **about):
        result = gpuprofile("report", *(["--by", by] if by else []), self.log(*records, **about))
        assert result.returncode == 0, result.stderr
        return result.stdout


def sample(start_ns, span_ns, stack, thread=1):
    line = {"type": "host_sample", "thread": thread, "stack": stack}
    return line | {"start_ns": start_ns, "span_ns": span_ns}


def summary(name, count, total_ns, **keys):
    line = {"type": "summary", "kind": "kernel", "name": name, "start_ns": 0, "span_ns": 10}
    return line | {"count": count, "total_ns": total_ns} | keys


def stack_total(name, stack, count, total_ns, **keys):
    line = {"type": "stack_total", "kind": "kernel", "name": name, "stack": stack}
    return line | {"count": count, "total_ns": total_ns} | keys


def by_number(rows, *keys):
    """Each row's values for those keys, by its line's number."""
    return {row["line"]: tuple(map(row.get, keys)) if keys[1:] else row[keys[0]] for row in rows}


def one_line(text):
    return " ".join(text.split())
