#!/usr/bin/env python3
"""Records the jobs of jobs.py on this machine's GPU, each as one log of all its ranks."""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from record import CORPUS, neutral

STYLES = ("ddp", "fsdp", "subgroups", "experts", "graph")
FAULTS = ("healthy_1", "healthy_2", "host", "slower", "missing", "mismatched")
JOBS = [f"{style}_{fault}" for style in STYLES for fault in FAULTS]
JOBS += ["calls_healthy", "ddp_sometimes", "fsdp_more"]


def save_job(folder, saved):
    lines = []
    for number, log in enumerate(sorted(folder.glob("*.jsonl"))):
        # A rank that was killed may have left half a line.
        whole, _, _ = log.read_text().rpartition("\n")
        for line in whole.splitlines():
            record = neutral(json.loads(line)) | {"proc": f"recorded{number}"}
            lines.append(json.dumps(record, separators=(",", ":")) + "\n")
    saved.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="STYLE_FAULT", default=JOBS)
    parser.add_argument("--tool", default="gpuprofile", help="the command to record with")
    parser.add_argument("--output", type=Path, default=CORPUS / "recorded/jobs")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        program = [sys.executable, "-B", CORPUS / "jobs.py", *options.names]
        subprocess.run([options.tool, "run", "--quiet", "--", *program], cwd=scratch, check=True)
        for name in options.names:
            save_job(Path(scratch, name), options.output / f"{name}.jsonl.gz")


if __name__ == "__main__":
    main()
