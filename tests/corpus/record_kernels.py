#!/usr/bin/env python3
"""Records tests/corpus/recorded/kernels on a GPU: hot lines and counters, and ncu's view of them.

usage: record_kernels.py [--no-ncu] [FOLDER]. It needs gpuprofile, nvcc, ncu, Triton and CuPy.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import ncu
from record import CORPUS, save_log

TESTS = CORPUS.parent
TRITON = [sys.executable, TESTS / "scenarios/workloads/triton_hot_lines.py"]
CUPY = [sys.executable, TESTS / "scenarios/workloads/cupy_hot_lines.py"]


def build(scratch):
    """Here, so that the sources are as the compiler saw them."""
    sources = TESTS / "programs/hot_lines"
    nvcc = ["nvcc", "-O2", "-std=c++20", "-arch=native", "-I", TESTS]
    jobs = [
        subprocess.Popen([*nvcc, *flags, "-c", sources / name], cwd=scratch)
        for name, flags in (("kernels.cu", ["-lineinfo"]), ("unmarked.cu", []), ("main.cpp", []))
    ]
    assert not any(job.wait() for job in jobs)
    subprocess.run([*nvcc, *scratch.glob("*.o"), "-o", scratch / "hot_lines"], check=True)
    return scratch / "hot_lines"


def record(name, config, command, scratch, output):
    log = scratch / name / "log.jsonl"
    words = ["gpuprofile", "run", "--quiet", "--config", config, "--log", log, "--", *command]
    subprocess.run(words, check=True, env=os.environ | {"CUPY_CACHE_DIR": str(scratch)})
    save_log(log.parent, output / f"{name}.jsonl.gz")


def main():
    folders = [word for word in sys.argv[1:] if word != "--no-ncu"]
    output = Path(folders[0]) if folders else CORPUS / "recorded/kernels"
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        program = build(scratch)
        for preset in ("source", "full", "overview", "memory", "compute", "stalls", "roofline"):
            record(
                preset,
                preset,
                [program, "3" if preset in ("source", "full") else "1"],
                scratch,
                output,
            )
        record("graph", "source", [program, "3", "graph"], scratch, output)
        record("triton", "source", TRITON, scratch, output)
        record("nvrtc", "source", CUPY, scratch, output)
        if "--no-ncu" not in sys.argv:
            answers = ncu.answers([program, "1"], scratch)
            answers |= ncu.answers(TRITON, scratch, "-k", "regex:normalise|ripples", "-c", "2")
            (output / "ncu.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    main()
